#pragma once

#include "weft/cpu/kernels/gather.hpp"
#include "weft/ops/gather_nd.hpp"

template <class T>
struct weft::detail::Implementation<weft::GatherNdParams, T, weft::Cpu> {
  using Kernel = GatherKernel;
};
