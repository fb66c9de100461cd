#pragma once

#include "weft/cpu/kernels/moves.hpp"
#include "weft/ops/pad.hpp"

template <class T>
struct weft::detail::Implementation<weft::PadParams, T, weft::Cpu> {
  using Kernel = MoveKernel;
};
