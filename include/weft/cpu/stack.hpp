#pragma once

#include "weft/cpu/kernels/join.hpp"
#include "weft/ops/stack.hpp"

template <class T>
struct weft::detail::Implementation<weft::StackParams, T, weft::Cpu> {
  using Kernel = JoinKernel;
};
