#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/neg.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/map/kernel.hpp"

namespace weft::inline v1::detail {

template <>
struct CpuFunction<NegParams> {
  static auto batch(const NegParams& /*params*/, auto x) { return -x; }
};

}  // namespace weft::inline v1::detail
#endif
