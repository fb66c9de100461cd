#pragma once

#include <algorithm>

#include "weft/cpu/context.hpp"
#include "weft/ops/minimum.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/map/arithmetic.hpp"

namespace weft::inline v1::detail {

template <>
struct CpuFunction<MinimumParams> {
  static MapRoutine routine(Features features, const MinimumParams& /*params*/, DataType type) {
    const auto choose = [](auto a, auto b) { return std::min(a, b); };
    if (type == DataType::int32) return on_integers(choose);
    return choosing(on_reals(WEFT_FOR_TARGET(features, minimum_row)), features, type, choose);
  }
};

}  // namespace weft::inline v1::detail
#endif
