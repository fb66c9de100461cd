#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/softmax.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/normalize/softmax.hpp"

namespace weft::inline v1::detail {

template <class T>
struct Implementation<SoftmaxParams, T, Cpu> {
  using Kernel = LineKernel<SoftmaxParams, SoftmaxTransform<false>>;
};

}  // namespace weft::inline v1::detail
#endif
