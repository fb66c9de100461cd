#pragma once

#include <functional>

#include "weft/cpu/context.hpp"
#include "weft/ops/sub.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/map/arithmetic.hpp"

namespace weft::inline v1::detail {

template <>
struct CpuFunction<SubParams> {
  static MapRoutine routine(Features features, const SubParams& /*params*/, DataType type) {
    if (type == DataType::int32) return on_wrapping_integers(features, std::minus{});
    return is_float(type) ? on_reals_activated(WEFT_FOR_TARGET(features, subtract_row))
                          : quantized_sum(features, type);
  }
};

}  // namespace weft::inline v1::detail
#endif
