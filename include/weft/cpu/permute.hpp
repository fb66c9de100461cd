#pragma once

#include "weft/cpu/kernels/moves.hpp"
#include "weft/ops/permute.hpp"

template <class T>
struct weft::detail::Implementation<weft::PermuteParams, T, weft::Cpu> {
  using Kernel = MoveKernel;
};
