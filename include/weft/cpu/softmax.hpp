#pragma once

#include "weft/cpu/kernels/softmax.hpp"
#include "weft/ops/softmax.hpp"

namespace weft::inline v1::detail {

template <class T>
struct Implementation<SoftmaxParams, T, Cpu> {
  using Kernel = LineKernel<SoftmaxParams, SoftmaxTransform<false>>;
};

}  // namespace weft::inline v1::detail
