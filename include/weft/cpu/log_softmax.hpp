#pragma once

#include "weft/cpu/kernels/softmax.hpp"
#include "weft/ops/log_softmax.hpp"

namespace weft::inline v1::detail {

template <class T>
struct Implementation<LogSoftmaxParams, T, Cpu> {
  using Kernel = LineKernel<LogSoftmaxParams, SoftmaxTransform<true>>;
};

}  // namespace weft::inline v1::detail
