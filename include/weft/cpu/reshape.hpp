#pragma once

#include "weft/cpu/kernels/moves.hpp"
#include "weft/ops/reshape.hpp"

template <class T>
struct weft::detail::Implementation<weft::ReshapeParams, T, weft::Cpu> {
  using Kernel = MoveKernel;
};
