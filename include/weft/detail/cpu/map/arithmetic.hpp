#pragma once

// The row functions of the arithmetic maps, for each instruction set.

#include <cstdint>
#include <functional>

#include "weft/detail/cpu/map/kernel.hpp"
#include "weft/detail/cpu/targets/products.hpp"

#define WEFT_KERNELS "weft/detail/cpu/map/arithmetic.inc"
#include "weft/detail/cpu/targets/each.inc"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// A function of two int32s.
template <class Function>
constexpr MapRoutine on_integers(Function function) {
  return on_stored(lane_row<std::int32_t, std::int32_t, std::int32_t>(function));
}

/// The same, computed without signs, so that overflow wraps.
template <class Function>
MapRoutine on_wrapping_integers(Features features, Function function) {
  return on_stored(lane_row<std::uint32_t, std::uint32_t, std::uint32_t>(features, function));
}

/// A routine that gives one of its two operands, as a maximum does. `choose` does the same to stored
/// integers.
template <class Choose>
MapRoutine choosing(MapRoutine routine, Features features, DataType type, Choose choose) {
  if (is_float(type)) return routine;
  routine.at_one_scale =
      visit_type<QuantizedTypes>(type, [&]<class T>(T) { return lane_row<T, T, T>(features, choose); });
  return routine;
}

/// A sum or a difference: the plan's weights carry the sign.
inline MapRoutine quantized_sum(Features features, DataType type) {
  return visit_type<QuantizedTypes>(
      type, [&]<class T>(T) { return on_stored(WEFT_FOR_TARGET(features, quantized_sum_row<T>)); });
}

inline MapRoutine quantized_product(Features features, DataType type) {
  return visit_type<QuantizedTypes>(
      type, [&]<class T>(T) { return on_stored(WEFT_FOR_TARGET(features, quantized_product_row<T>)); });
}

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS
