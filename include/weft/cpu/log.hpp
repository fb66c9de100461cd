#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/log.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/map/elementary.hpp"

namespace weft::inline v1::detail {

template <>
struct CpuFunction<LogParams> {
  static MapRoutine routine(Features features, const LogParams& /*params*/, DataType /*type*/) {
    return on_reals(WEFT_FOR_TARGET(features, log_row));
  }
};

}  // namespace weft::inline v1::detail
#endif
