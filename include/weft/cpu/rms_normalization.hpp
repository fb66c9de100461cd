#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/rms_normalization.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/normalize/layer.hpp"

namespace weft::inline v1::detail {

template <class T>
struct Implementation<RmsNormalizationParams, T, Cpu> {
  using Kernel = LayerNormKernel<RmsNormalizationParams>;
};

}  // namespace weft::inline v1::detail
#endif
