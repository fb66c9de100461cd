#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/log_softmax.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/normalize/softmax.hpp"

namespace weft::inline v1::detail {

template <class T>
struct Implementation<LogSoftmaxParams, T, Cpu> {
  using Kernel = LineKernel<LogSoftmaxParams, SoftmaxTransform<true>>;
};

}  // namespace weft::inline v1::detail
#endif
