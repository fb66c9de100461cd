#pragma once

#include "weft/cpu/kernels/moves.hpp"
#include "weft/ops/slice.hpp"

template <class T>
struct weft::detail::Implementation<weft::SliceParams, T, weft::Cpu> {
  using Kernel = MoveKernel;
};
