#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/channel_shuffle.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/copy/kernel.hpp"

template <class T>
struct weft::detail::Implementation<weft::ChannelShuffleParams, T, weft::Cpu> {
  using Kernel = MoveKernel;
};
#endif
