#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/rfft2d.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/spectrum/rfft2d.hpp"

template <class T>
struct weft::detail::Implementation<weft::Rfft2dParams, T, weft::Cpu> {
  using Kernel = Rfft2dKernel;
};
#endif
