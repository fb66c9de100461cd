#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/div.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/map/arithmetic.hpp"

namespace weft::inline v1::detail {

template <>
struct CpuFunction<DivParams> {
  static MapRoutine routine(Features features, const DivParams& params, DataType type) {
    if (type != DataType::int32) return on_reals_activated(WEFT_FOR_TARGET(features, divide_row));
    if (params.truncate) return on_integers([](Index a, Index b) { return truncated_quotient(a, b); });
    return on_integers([](Index a, Index b) { return floor_quotient(a, b); });
  }
};

}  // namespace weft::inline v1::detail
#endif
