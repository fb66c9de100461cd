#pragma once

#include "weft/cpu/kernels/reduction.hpp"
#include "weft/ops/reduce.hpp"

namespace weft::inline v1::detail {

template <class T>
struct Implementation<ReduceParams, T, Cpu> {
  using Kernel = ReductionKernel<ReduceParams, T, Fold::sum, Fold::product, Fold::min, Fold::max>;
};

}  // namespace weft::inline v1::detail
