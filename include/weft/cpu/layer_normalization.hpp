#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/layer_normalization.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/normalize/layer.hpp"

namespace weft::inline v1::detail {

template <class T>
struct Implementation<LayerNormalizationParams, T, Cpu> {
  using Kernel = LayerNormKernel<LayerNormalizationParams>;
};

}  // namespace weft::inline v1::detail
#endif
