#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/prelu.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/map/arithmetic.hpp"

namespace weft::inline v1::detail {

template <>
struct CpuFunction<PreluParams> {
  static MapRoutine routine(Features features, const PreluParams& /*params*/, DataType /*type*/) {
    return on_reals(WEFT_FOR_TARGET(features, prelu_row));
  }
};

}  // namespace weft::inline v1::detail
#endif
