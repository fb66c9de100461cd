#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/stack.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/copy/join.hpp"

template <class T>
struct weft::detail::Implementation<weft::StackParams, T, weft::Cpu> {
  using Kernel = JoinKernel;
};
#endif
