#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/scatter_nd.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/scatter/scatter_nd.hpp"

template <class T>
struct weft::detail::Implementation<weft::ScatterNdParams, T, weft::Cpu> {
  using Kernel = ScatterNdKernel<T>;
};
#endif
