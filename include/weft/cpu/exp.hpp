#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/exp.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/map/elementary.hpp"

namespace weft::inline v1::detail {

template <>
struct CpuFunction<ExpParams> {
  static MapRoutine routine(Features features, const ExpParams& /*params*/, DataType /*type*/) {
    return on_reals(WEFT_FOR_TARGET(features, exp_row));
  }
};

}  // namespace weft::inline v1::detail
#endif
