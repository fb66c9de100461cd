#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/cum_sum.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/scan/kernel.hpp"

template <class T>
struct weft::detail::Implementation<weft::CumSumParams, T, weft::Cpu> {
  using Kernel = CumSumKernel<T>;
};
#endif
