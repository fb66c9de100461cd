#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/transpose_conv2d.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/gemm/convolution.hpp"

namespace weft::inline v1::detail {

template <class T>
struct Implementation<TransposeConv2dParams, T, Cpu> : ByImplicitGemm<TransposeConv2dParams, T> {};

}  // namespace weft::inline v1::detail
#endif
