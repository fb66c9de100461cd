#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/erf.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/map/elementary.hpp"

namespace weft::inline v1::detail {

template <>
struct CpuFunction<ErfParams> {
  static MapRoutine routine(Features features, const ErfParams& /*params*/, DataType /*type*/) {
    return on_reals(WEFT_FOR_TARGET(features, erf_row));
  }
};

}  // namespace weft::inline v1::detail
#endif
