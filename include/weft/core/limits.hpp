#pragma once

#include <cstddef>
#include <cstdint>

namespace weft::inline v1 {

/// Sizes past which weft raises a `ResourceError` before it allocates. A tensor's rank is at most
/// `Shape::max_rank`, which is fixed.
struct Limits {
  std::int64_t tensor_elements = (std::int64_t{1} << 31) - 1;
  std::size_t layers = 1'000'000;
  std::uint64_t arena_bytes = std::uint64_t{1} << 34;
  std::uint64_t file_bytes = (std::uint64_t{1} << 31) - 1;
};

/// The limits of the process. Change them before other threads use weft.
inline Limits& limits() {
  static Limits current;
  return current;
}

}  // namespace weft::inline v1
