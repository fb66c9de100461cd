#pragma once

#include "weft/cpu/kernels/moves.hpp"
#include "weft/ops/transpose.hpp"

template <class T>
struct weft::detail::Implementation<weft::TransposeParams, T, weft::Cpu> {
  using Kernel = MoveKernel;
};
