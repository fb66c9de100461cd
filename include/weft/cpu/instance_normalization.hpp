#pragma once

#include "weft/cpu/kernels/norms.hpp"
#include "weft/ops/instance_normalization.hpp"

namespace weft::inline v1::detail {

template <class T>
struct Implementation<InstanceNormalizationParams, T, Cpu> {
  using Kernel = LineKernel<InstanceNormalizationParams, InstanceTransform>;
};

}  // namespace weft::inline v1::detail
