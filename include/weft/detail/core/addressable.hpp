#pragma once

#include <cstddef>
#include <cstdint>

#include "weft/core/error.hpp"

namespace weft::inline v1::detail {

/// Narrows a count of bytes to the width of an address. weft counts in 64 bits, and every size of memory
/// passes through here, so that on a 32-bit system none wraps around and leaves a block too small.
inline std::size_t addressable(std::uint64_t bytes) {
  if constexpr (sizeof(std::size_t) < sizeof(bytes)) {
    require<ResourceError>(bytes <= PTRDIFF_MAX, "a block of ", bytes,
                           " bytes is past this system's limit of ", PTRDIFF_MAX);
  }
  return static_cast<std::size_t>(bytes);
}

}  // namespace weft::inline v1::detail
