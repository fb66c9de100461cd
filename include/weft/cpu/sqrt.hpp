#pragma once

#include "weft/cpu/kernels/map_elementary.hpp"
#include "weft/ops/sqrt.hpp"

namespace weft::inline v1::detail {

template <>
struct CpuFunction<SqrtParams> {
  static MapRoutine routine(Isa isa, const SqrtParams& /*params*/, DataType /*type*/) {
    return on_reals(WEFT_FOR_ISA(isa, sqrt_row));
  }
};

}  // namespace weft::inline v1::detail
