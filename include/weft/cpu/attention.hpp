#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/attention.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/attention/kernel.hpp"

namespace weft::inline v1::detail {

template <class T>
struct Implementation<AttentionParams, T, Cpu> {
  using Kernel = AttentionKernel;
};

}  // namespace weft::inline v1::detail
#endif
