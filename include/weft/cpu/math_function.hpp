#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/math_function.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/map/kernel.hpp"

namespace weft::inline v1::detail {

template <>
struct CpuFunction<MathFunctionParams> {
  static MapRoutine routine(Features /*features*/, const MathFunctionParams& /*params*/, DataType /*type*/) {
    return on_reals(element_row<MathFunctionParams, float>);
  }
};

}  // namespace weft::inline v1::detail
#endif
