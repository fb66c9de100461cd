#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/rank.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/copy/kernel.hpp"

template <class T>
struct weft::detail::Implementation<weft::RankParams, T, weft::Cpu> {
  using Kernel = MoveKernel;
};
#endif
