#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/cos.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/map/elementary.hpp"

namespace weft::inline v1::detail {

template <>
struct CpuFunction<CosParams> {
  static MapRoutine routine(Features features, const CosParams& /*params*/, DataType /*type*/) {
    return on_reals(WEFT_FOR_TARGET(features, cos_row));
  }
};

}  // namespace weft::inline v1::detail
#endif
