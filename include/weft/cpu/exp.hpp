#pragma once

#include "weft/cpu/kernels/map_elementary.hpp"
#include "weft/ops/exp.hpp"

namespace weft::inline v1::detail {

template <>
struct CpuFunction<ExpParams> {
  static MapRoutine routine(Isa isa, const ExpParams& /*params*/, DataType /*type*/) {
    return on_reals(WEFT_FOR_ISA(isa, exp_row));
  }
};

}  // namespace weft::inline v1::detail
