#pragma once

#include "weft/cpu/kernels/gather.hpp"
#include "weft/ops/gather.hpp"

template <class T>
struct weft::detail::Implementation<weft::GatherParams, T, weft::Cpu> {
  using Kernel = GatherKernel;
};
