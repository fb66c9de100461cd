#pragma once

#include <algorithm>
#include <array>
#include <xsimd/xsimd.hpp>

#include "weft/detail/core/flags.hpp"
#include "weft/detail/core/short_copy.hpp"
#include "weft/detail/cpu/map/routine.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

#if defined(XSIMD_NO_SUPPORTED_ARCHITECTURE)

/// Where xsimd has no batches, the function is given scalars, which xsimd's functions also take.
template <class Lane, int Arity, class Function>
void batch_row(MapRow row, Function function) {
  auto* const output = static_cast<Lane*>(row.output);
  for (Index at = 0; at < row.count; ++at) {
    if constexpr (Arity == 1) {
      output[at] = static_cast<Lane>(function(row.input<Lane>(0)[at]));
    } else {
      output[at] = static_cast<Lane>(function(row.input<Lane>(0)[at], row.input<Lane>(1)[at]));
    }
  }
}

#else

/// Applies a function of one or two `xsimd::batch<Lane>`. The last few elements go through a buffer that
/// is padded with copies of the first of them.
template <class Lane, int Arity, class Function>
WEFT_FLATTEN void batch_row(MapRow row, Function function) {
  using Batch = xsimd::batch<Lane>;
  constexpr Index width = Batch::size;
  auto* const output = static_cast<Lane*>(row.output);
  const auto apply = [&](const auto& load) -> Batch {
    if constexpr (Arity == 1) {
      return function(load(row.input<Lane>(0)));
    } else {
      return function(load(row.input<Lane>(0)), load(row.input<Lane>(1)));
    }
  };
  Index done = 0;
  WEFT_PRAGMA(GCC unroll 2)
  for (; done + width <= row.count; done += width) {
    apply([&](const Lane* input) {
      return Batch::load_unaligned(input + done);
    }).store_unaligned(output + done);
  }
  if (done == row.count) return;
  const std::size_t bytes = (row.count - done) * sizeof(Lane);
  std::array<Lane, width> buffer;
  apply([&](const Lane* input) {
    buffer.fill(input[done]);
    copy_short<sizeof(buffer) / 2>(buffer.data(), input + done, bytes);
    return Batch::load_unaligned(buffer.data());
  }).store_unaligned(buffer.data());
  copy_short<sizeof(buffer) / 2>(output + done, buffer.data(), bytes);
}

#endif

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS
