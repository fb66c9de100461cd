#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/sqrt.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/map/elementary.hpp"

namespace weft::inline v1::detail {

template <>
struct CpuFunction<SqrtParams> {
  static MapRoutine routine(Features features, const SqrtParams& /*params*/, DataType /*type*/) {
    return on_reals(WEFT_FOR_TARGET(features, sqrt_row));
  }
};

}  // namespace weft::inline v1::detail
#endif
