#pragma once

#include "weft/cpu/kernels/moves.hpp"
#include "weft/ops/rank.hpp"

template <class T>
struct weft::detail::Implementation<weft::RankParams, T, weft::Cpu> {
  using Kernel = MoveKernel;
};
