#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/rotary_embedding.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/attention/rotary.hpp"

namespace weft::inline v1::detail {

template <class T>
struct Implementation<RotaryEmbeddingParams, T, Cpu> {
  using Kernel = RotaryKernel<T>;
};

}  // namespace weft::inline v1::detail
#endif
