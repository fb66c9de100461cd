#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/logical_or.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/map/kernel.hpp"

namespace weft::inline v1::detail {

template <>
struct CpuFunction<LogicalOrParams> {
  static auto batch(const LogicalOrParams& /*params*/, auto a, auto b) { return a | b; }
};

}  // namespace weft::inline v1::detail
#endif
