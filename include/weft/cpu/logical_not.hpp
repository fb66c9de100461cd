#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/logical_not.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/map/kernel.hpp"

namespace weft::inline v1::detail {

template <>
struct CpuFunction<LogicalNotParams> {
  static auto batch(const LogicalNotParams& /*params*/, auto x) { return x ^ decltype(x)(1); }
};

}  // namespace weft::inline v1::detail
#endif
