#pragma once

#include "weft/cpu/kernels/moves.hpp"
#include "weft/ops/tile.hpp"

template <class T>
struct weft::detail::Implementation<weft::TileParams, T, weft::Cpu> {
  using Kernel = MoveKernel;
};
