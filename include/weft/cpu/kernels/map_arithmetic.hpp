#pragma once

// The row functions of the arithmetic maps, for each instruction set.

#include <cstdint>
#include <functional>

#include "weft/cpu/kernels/map.hpp"

#define WEFT_KERNELS "weft/cpu/kernels/map_arithmetic.inc"
#include "weft/cpu/isa/each.inc"

namespace weft::inline v1::detail {

/// A function of two int32s.
template <class Function>
constexpr MapRoutine on_integers(Function function) {
  return on_stored(lane_row<std::int32_t, std::int32_t, std::int32_t>(function));
}

/// The same, computed without signs, so that overflow wraps.
template <class Function>
MapRoutine on_wrapping_integers(Isa isa, Function function) {
  return on_stored(lane_row<std::uint32_t, std::uint32_t, std::uint32_t>(isa, function));
}

/// A sum or a difference: the plan's weights carry the sign.
inline MapRoutine quantized_sum(Isa isa, DataType type) {
  return visit_type<QuantizedTypes>(
      type, [&]<class T>(T) { return on_stored(WEFT_FOR_ISA(isa, quantized_sum_row<T>)); });
}

inline MapRoutine quantized_product(Isa isa, DataType type) {
  return visit_type<QuantizedTypes>(
      type, [&]<class T>(T) { return on_stored(WEFT_FOR_ISA(isa, quantized_product_row<T>)); });
}

}  // namespace weft::inline v1::detail
