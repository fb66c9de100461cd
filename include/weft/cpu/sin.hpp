#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/sin.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/map/elementary.hpp"

namespace weft::inline v1::detail {

template <>
struct CpuFunction<SinParams> {
  static MapRoutine routine(Features features, const SinParams& /*params*/, DataType /*type*/) {
    return on_reals(WEFT_FOR_TARGET(features, sin_row));
  }
};

}  // namespace weft::inline v1::detail
#endif
