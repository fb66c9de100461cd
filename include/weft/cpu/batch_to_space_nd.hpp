#pragma once

#include "weft/cpu/kernels/moves.hpp"
#include "weft/ops/batch_to_space_nd.hpp"

template <class T>
struct weft::detail::Implementation<weft::BatchToSpaceNdParams, T, weft::Cpu> {
  using Kernel = MoveKernel;
};
