#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/top_k.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/search/top_k.hpp"

template <class T>
struct weft::detail::Implementation<weft::TopKParams, T, weft::Cpu> {
  using Kernel = TopKKernel;
};
#endif
