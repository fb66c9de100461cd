#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/mfcc.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/spectrum/mfcc.hpp"

template <class T>
struct weft::detail::Implementation<weft::MfccParams, T, weft::Cpu> {
  using Kernel = MfccKernel;
};
#endif
