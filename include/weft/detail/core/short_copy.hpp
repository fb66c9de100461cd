#pragma once

#include <cstddef>
#include <cstring>

#include "weft/detail/core/compiler.hpp"

namespace weft::inline v1::detail {

template <class T>
WEFT_INLINE T load_unaligned(const void* source) {
  T value;
  std::memcpy(&value, source, sizeof(T));
  return value;
}

/// `memcpy` without a call, for 1 to `2 * Step` bytes or none: two moves that may overlap.
template <std::size_t Step = 16>
WEFT_INLINE void copy_short(void* target, const void* source, std::size_t bytes) {
  if (bytes >= Step) {
    std::memcpy(target, source, Step);
    std::memcpy(static_cast<char*>(target) + bytes - Step, static_cast<const char*>(source) + bytes - Step,
                Step);
  } else if constexpr (Step > 1) {
    copy_short<Step / 2>(target, source, bytes);
  }
}

}  // namespace weft::inline v1::detail
