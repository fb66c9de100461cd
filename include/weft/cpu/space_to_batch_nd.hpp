#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/space_to_batch_nd.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/copy/kernel.hpp"

template <class T>
struct weft::detail::Implementation<weft::SpaceToBatchNdParams, T, weft::Cpu> {
  using Kernel = MoveKernel;
};
#endif
