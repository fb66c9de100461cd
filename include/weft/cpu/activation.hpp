#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/activation.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/map/elementary.hpp"

#define WEFT_KERNELS "weft/detail/cpu/map/activation.inc"
#include "weft/detail/cpu/targets/each.inc"

namespace weft::inline v1::detail {

template <>
struct CpuFunction<ActivationParams> {
  static MapRoutine routine(Features features, const ActivationParams& /*params*/, DataType /*type*/) {
    return on_reals(WEFT_FOR_TARGET(features, activation_row));
  }
};

}  // namespace weft::inline v1::detail
#endif
