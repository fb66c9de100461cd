#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/update_slice.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/scatter/update_slice.hpp"

template <class T>
struct weft::detail::Implementation<weft::UpdateSliceParams, T, weft::Cpu> {
  using Kernel = UpdateSliceKernel;
};
#endif
