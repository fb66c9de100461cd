#pragma once

#include "weft/cpu/kernels/moves.hpp"
#include "weft/ops/space_to_depth.hpp"

template <class T>
struct weft::detail::Implementation<weft::SpaceToDepthParams, T, weft::Cpu> {
  using Kernel = MoveKernel;
};
