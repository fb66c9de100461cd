#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/gather_nd.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/gather/kernel.hpp"

template <class T>
struct weft::detail::Implementation<weft::GatherNdParams, T, weft::Cpu> {
  using Kernel = GatherKernel;
};
#endif
