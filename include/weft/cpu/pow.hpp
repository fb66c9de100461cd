#pragma once

#include <cmath>

#include "weft/cpu/context.hpp"
#include "weft/ops/pow.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/map/arithmetic.hpp"

namespace weft::inline v1::detail {

template <>
struct CpuFunction<PowParams> {
  static MapRoutine routine(Features /*features*/, const PowParams& /*params*/, DataType type) {
    if (type == DataType::int32) return on_integers([](Index a, Index b) { return integer_power(a, b); });
    // exp(b * log(a)) on vectors of floats would miss exact powers, such as 3^2.
    return on_reals(lane_row<float, float, float>([](float a, float b) { return std::pow(a, b); }));
  }
};

}  // namespace weft::inline v1::detail
#endif
