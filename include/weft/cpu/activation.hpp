#pragma once

#include "weft/cpu/kernels/map_elementary.hpp"
#include "weft/ops/activation.hpp"

#define WEFT_KERNELS "weft/cpu/kernels/activation.inc"
#include "weft/cpu/isa/each.inc"

namespace weft::inline v1::detail {

template <>
struct CpuFunction<ActivationParams> {
  static MapRoutine routine(Isa isa, const ActivationParams& /*params*/, DataType /*type*/) {
    return on_reals(WEFT_FOR_ISA(isa, activation_row));
  }
};

}  // namespace weft::inline v1::detail
