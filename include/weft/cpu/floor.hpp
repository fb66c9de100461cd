#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/floor.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/map/elementary.hpp"

namespace weft::inline v1::detail {

template <>
struct CpuFunction<FloorParams> {
  static MapRoutine routine(Features features, const FloorParams& /*params*/, DataType /*type*/) {
    return on_reals(WEFT_FOR_TARGET(features, floor_row));
  }
};

}  // namespace weft::inline v1::detail
#endif
