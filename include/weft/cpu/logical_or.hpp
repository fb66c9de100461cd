#pragma once

#include "weft/cpu/kernels/map.hpp"
#include "weft/ops/logical_or.hpp"

namespace weft::inline v1::detail {

template <>
struct CpuFunction<LogicalOrParams> {
  static auto batch(const LogicalOrParams& /*params*/, auto a, auto b) { return a | b; }
};

}  // namespace weft::inline v1::detail
