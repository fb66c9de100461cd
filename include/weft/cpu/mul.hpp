#pragma once

#include <functional>

#include "weft/cpu/context.hpp"
#include "weft/ops/mul.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/map/arithmetic.hpp"

namespace weft::inline v1::detail {

template <>
struct CpuFunction<MulParams> {
  static MapRoutine routine(Features features, const MulParams& /*params*/, DataType type) {
    if (type == DataType::int32) return on_wrapping_integers(features, std::multiplies{});
    return is_float(type) ? on_reals_activated(WEFT_FOR_TARGET(features, multiply_row))
                          : quantized_product(features, type);
  }
};

}  // namespace weft::inline v1::detail
#endif
