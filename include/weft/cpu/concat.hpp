#pragma once

#include "weft/cpu/kernels/join.hpp"
#include "weft/ops/concat.hpp"

template <class T>
struct weft::detail::Implementation<weft::ConcatParams, T, weft::Cpu> {
  using Kernel = JoinKernel;
};
