#pragma once

#include "weft/cpu/kernels/moves.hpp"
#include "weft/ops/channel_shuffle.hpp"

template <class T>
struct weft::detail::Implementation<weft::ChannelShuffleParams, T, weft::Cpu> {
  using Kernel = MoveKernel;
};
