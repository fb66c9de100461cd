#pragma once

#include "weft/cpu/kernels/moves.hpp"
#include "weft/ops/space_to_batch_nd.hpp"

template <class T>
struct weft::detail::Implementation<weft::SpaceToBatchNdParams, T, weft::Cpu> {
  using Kernel = MoveKernel;
};
