#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/instance_normalization.hpp"
#include "weft/ops/l2_normalization.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/normalize/norms.hpp"

namespace weft::inline v1::detail {

template <class T>
struct Implementation<InstanceNormalizationParams, T, Cpu> {
  using Kernel = LineKernel<InstanceNormalizationParams, InstanceTransform>;
};

}  // namespace weft::inline v1::detail
#endif
