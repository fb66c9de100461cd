#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/gru.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/recurrent/gru.hpp"

template <>
struct weft::detail::Implementation<weft::GruParams, float, weft::Cpu> {
  using Kernel = GruKernel;
};
#endif
