#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/normalization.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/normalize/local_response.hpp"

namespace weft::inline v1::detail {

template <class T>
struct Implementation<NormalizationParams, T, Cpu> {
  using Kernel = LocalResponseKernel;
};

}  // namespace weft::inline v1::detail
#endif
