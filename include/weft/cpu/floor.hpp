#pragma once

#include "weft/cpu/kernels/map_elementary.hpp"
#include "weft/ops/floor.hpp"

namespace weft::inline v1::detail {

template <>
struct CpuFunction<FloorParams> {
  static MapRoutine routine(Isa isa, const FloorParams& /*params*/, DataType /*type*/) {
    return on_reals(WEFT_FOR_ISA(isa, floor_row));
  }
};

}  // namespace weft::inline v1::detail
