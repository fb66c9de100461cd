#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/conv3d.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/gemm/convolution.hpp"

namespace weft::inline v1::detail {

template <class T>
struct Implementation<Conv3dParams, T, Cpu> : ByImplicitGemm<Conv3dParams, T> {};

}  // namespace weft::inline v1::detail
#endif
