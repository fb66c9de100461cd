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
  /// The constants that one `compile` computes and the weights that it packs, together. It also bounds what
  /// an importer unpacks from a file, and the packed weights of a functor.
  std::uint64_t weight_bytes = std::uint64_t{1} << 34;
  /// The turns of all loops and the branches taken, together, in one run.
  std::uint64_t loop_turns = 1'000'000;
  /// How deep loops and branches may lie within one another.
  int nesting = 16;
};

/// The limits of the process. Change them before other threads use weft.
inline Limits& limits() {
  static Limits current;
  return current;
}

}  // namespace weft::inline v1
