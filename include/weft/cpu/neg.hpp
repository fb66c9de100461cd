#pragma once

#include "weft/cpu/kernels/map.hpp"
#include "weft/ops/neg.hpp"

namespace weft::inline v1::detail {

template <>
struct CpuFunction<NegParams> {
  static auto batch(const NegParams& /*params*/, auto x) { return -x; }
};

}  // namespace weft::inline v1::detail
