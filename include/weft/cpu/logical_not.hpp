#pragma once

#include "weft/cpu/kernels/map.hpp"
#include "weft/ops/logical_not.hpp"

namespace weft::inline v1::detail {

template <>
struct CpuFunction<LogicalNotParams> {
  static auto batch(const LogicalNotParams& /*params*/, auto x) { return x ^ decltype(x)(1); }
};

}  // namespace weft::inline v1::detail
