#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/round.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/map/elementary.hpp"

namespace weft::inline v1::detail {

template <>
struct CpuFunction<RoundParams> {
  static MapRoutine routine(Features features, const RoundParams& /*params*/, DataType /*type*/) {
    return on_reals(WEFT_FOR_TARGET(features, round_row));
  }
};

}  // namespace weft::inline v1::detail
#endif
