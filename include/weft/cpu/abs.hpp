#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/abs.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/map/kernel.hpp"

namespace weft::inline v1::detail {

template <>
struct CpuFunction<AbsParams> {
  static auto batch(const AbsParams& /*params*/, auto x) { return xsimd::abs(x); }
};

}  // namespace weft::inline v1::detail
#endif
