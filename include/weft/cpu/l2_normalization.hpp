#pragma once

#include "weft/cpu/kernels/norms.hpp"
#include "weft/ops/l2_normalization.hpp"

namespace weft::inline v1::detail {

template <class T>
struct Implementation<L2NormalizationParams, T, Cpu> {
  using Kernel = LineKernel<L2NormalizationParams, L2Transform>;
};

}  // namespace weft::inline v1::detail
