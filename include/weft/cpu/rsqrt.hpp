#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/rsqrt.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/map/elementary.hpp"

namespace weft::inline v1::detail {

template <>
struct CpuFunction<RsqrtParams> {
  static MapRoutine routine(Features features, const RsqrtParams& /*params*/, DataType /*type*/) {
    return on_reals(WEFT_FOR_TARGET(features, rsqrt_row));
  }
};

}  // namespace weft::inline v1::detail
#endif
