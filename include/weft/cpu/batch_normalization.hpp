#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/batch_normalization.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/map/batch_normalization.hpp"

namespace weft::inline v1::detail {

template <class T>
struct Implementation<BatchNormalizationParams, T, Cpu> {
  using Kernel = BatchNormalizationKernel;
};

}  // namespace weft::inline v1::detail
#endif
