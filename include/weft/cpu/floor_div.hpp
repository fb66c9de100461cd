#pragma once

#include "weft/cpu/kernels/map_arithmetic.hpp"
#include "weft/cpu/kernels/map_elementary.hpp"
#include "weft/ops/floor_div.hpp"

namespace weft::inline v1::detail {

template <>
struct CpuFunction<FloorDivParams> {
  static MapRoutine routine(Isa isa, const FloorDivParams& /*params*/, DataType type) {
    if (type == DataType::int32) return on_integers([](Index a, Index b) { return floor_quotient(a, b); });
    return on_reals(WEFT_FOR_ISA(isa, floor_divide_row));
  }
};

}  // namespace weft::inline v1::detail
