#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/dynamic_conv2d.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/gemm/dynamic.hpp"

namespace weft::inline v1::detail {

template <class T>
struct Implementation<DynamicConv2dParams, T, Cpu> : ByDynamicGemm<DynamicConv2dParams, T> {};

}  // namespace weft::inline v1::detail
#endif
