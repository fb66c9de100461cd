#pragma once

// Ways to copy a run of bytes, each for a class of lengths. A loop over many runs of one length is
// instantiated for each, so that a short run costs a move or two, with no branch and no call.

#include <cstddef>
#include <cstring>

#include "weft/core/compiler.hpp"
#include "weft/core/integer_math.hpp"

namespace weft::inline v1::detail {

/// Runs below this length are copied without a loop.
inline constexpr Index short_run_bytes = 64;

template <Index Bytes>
struct ExactRun {
  WEFT_INLINE static void copy(std::byte* to, const std::byte* from, Index /*bytes*/) {
    std::memcpy(to, from, Bytes);
  }
};

/// `Step` to `2 * Step` bytes, as two moves that may overlap.
template <Index Step>
struct PairedRun {
  WEFT_INLINE static void copy(std::byte* to, const std::byte* from, Index bytes) {
    std::memcpy(to, from, Step);
    std::memcpy(to + bytes - Step, from + bytes - Step, Step);
  }
};

/// At least `short_run_bytes`. With an `Advance` of 0, it repeats the start of the source.
template <Index Advance>
struct SteppedRun {
  static constexpr Index step = short_run_bytes / 2;

  WEFT_INLINE static void copy(std::byte* to, const std::byte* from, Index bytes) {
    const Index last = bytes - step;
    for (Index offset = 0; offset < last; offset += step)
      std::memcpy(to + offset, from + Advance * offset, step);
    std::memcpy(to + last, from + Advance * last, step);
  }
};

struct LibraryRun {
  WEFT_INLINE static void copy(std::byte* to, const std::byte* from, Index bytes) {
    std::memcpy(to, from, bytes);
  }
};

/// Returns `choose(Run{})` for the best way to copy runs of this length.
template <Index Step = 1, class Choose>
auto for_run_length(Index bytes, const Choose& choose) {
  constexpr Index worth_a_call = 256;
  if constexpr (Step < short_run_bytes) {
    if (bytes == Step) return choose(ExactRun<Step>{});
    if constexpr (Step > 1) {
      if (bytes < 2 * Step) return choose(PairedRun<Step>{});
    }
    return for_run_length<2 * Step>(bytes, choose);
  } else {
    return bytes < worth_a_call ? choose(SteppedRun<1>{}) : choose(LibraryRun{});
  }
}

}  // namespace weft::inline v1::detail
