#pragma once

// `look_up(table, source, target, count)` replaces each byte by its entry in a table of 256, with each
// instruction set's own shuffles. The source may be the target.

#include <cstdint>

#include "weft/detail/cpu/targets/vectors.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

inline void look_up_singly(const std::uint8_t* table, const std::uint8_t* source, std::uint8_t* target,
                           Index count) {
  WEFT_PRAGMA(GCC unroll 4)
  for (Index index = 0; index < count; ++index) target[index] = table[source[index]];
}

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

#define WEFT_TARGET_FILE look_up.inc
#include "weft/detail/cpu/targets/each.inc"
