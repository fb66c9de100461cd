#pragma once

#include "weft/cpu/kernels/moves.hpp"
#include "weft/ops/splitter.hpp"

template <class T>
struct weft::detail::Implementation<weft::SplitterParams, T, weft::Cpu> {
  using Kernel = MoveKernel;
};
