#pragma once

#include "weft/cpu/kernels/map_arithmetic.hpp"
#include "weft/ops/prelu.hpp"

namespace weft::inline v1::detail {

template <>
struct CpuFunction<PreluParams> {
  static MapRoutine routine(Isa isa, const PreluParams& /*params*/, DataType /*type*/) {
    return on_reals(WEFT_FOR_ISA(isa, prelu_row));
  }
};

}  // namespace weft::inline v1::detail
