#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/squared_difference.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/map/kernel.hpp"

namespace weft::inline v1::detail {

template <>
struct CpuFunction<SquaredDifferenceParams> {
  static auto batch(const SquaredDifferenceParams& /*params*/, auto a, auto b) { return (a - b) * (a - b); }
};

}  // namespace weft::inline v1::detail
#endif
