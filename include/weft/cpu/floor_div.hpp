#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/floor_div.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/map/arithmetic.hpp"
#include "weft/detail/cpu/map/elementary.hpp"

namespace weft::inline v1::detail {

template <>
struct CpuFunction<FloorDivParams> {
  static MapRoutine routine(Features features, const FloorDivParams& /*params*/, DataType type) {
    if (type == DataType::int32) return on_integers([](Index a, Index b) { return floor_quotient(a, b); });
    return on_reals(WEFT_FOR_TARGET(features, floor_divide_row));
  }
};

}  // namespace weft::inline v1::detail
#endif
