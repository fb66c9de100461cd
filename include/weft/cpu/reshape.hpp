#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/reshape.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/copy/kernel.hpp"

template <class T>
struct weft::detail::Implementation<weft::ReshapeParams, T, weft::Cpu> {
  using Kernel = MoveKernel;
};
#endif
