#pragma once

#include "weft/cpu/kernels/map.hpp"
#include "weft/ops/abs.hpp"

namespace weft::inline v1::detail {

template <>
struct CpuFunction<AbsParams> {
  static auto batch(const AbsParams& /*params*/, auto x) { return xsimd::abs(x); }
};

}  // namespace weft::inline v1::detail
