#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/logical_and.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/map/kernel.hpp"

namespace weft::inline v1::detail {

template <>
struct CpuFunction<LogicalAndParams> {
  static auto batch(const LogicalAndParams& /*params*/, auto a, auto b) { return a & b; }
};

}  // namespace weft::inline v1::detail
#endif
