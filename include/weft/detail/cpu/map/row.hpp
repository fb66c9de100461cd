#pragma once

// The ways to write a row function: `vector_row` (row.inc) for a function of vectors, and `lane_row` for one
// of scalars. Both are compiled for each target.

#include "weft/detail/cpu/map/routine.hpp"
#include "weft/detail/cpu/targets/vectors.hpp"

#define WEFT_KERNELS "weft/detail/cpu/map/row.inc"
#include "weft/detail/cpu/targets/each.inc"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// The row function of a function of scalars: for operands of different widths, and for what the
/// vector interface has no word for.
template <class Out, class... In, class Function>
constexpr RowFunction lane_row(Function /*function*/) {
  return baseline::scalar_row<Function, Out, In...>;
}

/// The same, compiled for each instruction set.
template <class Out, class... In, class Function>
RowFunction lane_row(Features features, Function /*function*/) {
  return WEFT_FOR_TARGET(features, scalar_row<Function, Out, In...>);
}

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS
