#pragma once

#include "weft/cpu/kernels/moves.hpp"
#include "weft/ops/depth_to_space.hpp"

template <class T>
struct weft::detail::Implementation<weft::DepthToSpaceParams, T, weft::Cpu> {
  using Kernel = MoveKernel;
};
