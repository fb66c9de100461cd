#pragma once

#include "weft/cpu/kernels/moves.hpp"
#include "weft/ops/strided_slice.hpp"

template <class T>
struct weft::detail::Implementation<weft::StridedSliceParams, T, weft::Cpu> {
  using Kernel = MoveKernel;
};
