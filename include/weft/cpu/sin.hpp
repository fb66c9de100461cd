#pragma once

#include "weft/cpu/kernels/map_elementary.hpp"
#include "weft/ops/sin.hpp"

namespace weft::inline v1::detail {

template <>
struct CpuFunction<SinParams> {
  static MapRoutine routine(Isa isa, const SinParams& /*params*/, DataType /*type*/) {
    return on_reals(WEFT_FOR_ISA(isa, sin_row));
  }
};

}  // namespace weft::inline v1::detail
