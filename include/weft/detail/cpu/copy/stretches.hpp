#pragma once

// Ways to copy a stretch of bytes, each for a class of lengths. A loop over many stretches of one length is
// instantiated for each, so that a short stretch costs a move or two, with no branch and no call.

#include <cstddef>
#include <cstring>

#include "weft/detail/core/compiler.hpp"
#include "weft/detail/core/flags.hpp"
#include "weft/detail/core/integer_math.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// Stretches below this length are copied without a loop.
inline constexpr Index short_stretch_bytes = 64;

template <Index Bytes>
struct ExactStretch {
  WEFT_INLINE static void copy(std::byte* to, const std::byte* from, Index /*bytes*/) {
    std::memcpy(to, from, Bytes);
  }
};

/// `Step` to `2 * Step` bytes, as two moves that may overlap.
template <Index Step>
struct PairedStretch {
  WEFT_INLINE static void copy(std::byte* to, const std::byte* from, Index bytes) {
    std::memcpy(to, from, Step);
    std::memcpy(to + bytes - Step, from + bytes - Step, Step);
  }
};

/// At least `short_stretch_bytes`. With an `Advance` of 0, it repeats the start of the source.
template <Index Advance>
struct SteppedStretch {
  static constexpr Index step = short_stretch_bytes / 2;

  WEFT_INLINE static void copy(std::byte* to, const std::byte* from, Index bytes) {
    const Index last = bytes - step;
    for (Index offset = 0; offset < last; offset += step)
      std::memcpy(to + offset, from + Advance * offset, step);
    std::memcpy(to + last, from + Advance * last, step);
  }
};

struct LibraryStretch {
  WEFT_INLINE static void copy(std::byte* to, const std::byte* from, Index bytes) {
    std::memcpy(to, from, bytes);
  }
};

/// Returns `choose(Stretch{})` for the best way to copy stretches of this length.
template <Index Step = 1, class Choose>
auto for_stretch_length(Index bytes, const Choose& choose) {
  constexpr Index worth_a_call = 256;
  if constexpr (Step < short_stretch_bytes) {
    if (bytes == Step) return choose(ExactStretch<Step>{});
    if constexpr (Step > 1) {
      if (bytes < 2 * Step) return choose(PairedStretch<Step>{});
    }
    return for_stretch_length<2 * Step>(bytes, choose);
  } else {
    return bytes < worth_a_call ? choose(SteppedStretch<1>{}) : choose(LibraryStretch{});
  }
}

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS
