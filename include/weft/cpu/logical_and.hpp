#pragma once

#include "weft/cpu/kernels/map.hpp"
#include "weft/ops/logical_and.hpp"

namespace weft::inline v1::detail {

template <>
struct CpuFunction<LogicalAndParams> {
  static auto batch(const LogicalAndParams& /*params*/, auto a, auto b) { return a & b; }
};

}  // namespace weft::inline v1::detail
