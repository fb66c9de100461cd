#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/non_zero.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/search/non_zero.hpp"

template <class T>
struct weft::detail::Implementation<weft::NonZeroParams, T, weft::Cpu> {
  using Kernel = NonZeroKernel;
};
#endif
