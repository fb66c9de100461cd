#pragma once

#include "weft/cpu/kernels/reduction.hpp"
#include "weft/ops/mean.hpp"

namespace weft::inline v1::detail {

template <class T>
struct Implementation<MeanParams, T, Cpu> {
  using Kernel = ReductionKernel<MeanParams, T, Fold::sum>;
};

}  // namespace weft::inline v1::detail
