#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/gather.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/gather/kernel.hpp"

template <class T>
struct weft::detail::Implementation<weft::GatherParams, T, weft::Cpu> {
  using Kernel = GatherKernel;
};
#endif
