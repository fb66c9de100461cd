#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/non_max_suppression.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/search/non_max_suppression.hpp"

template <class T>
struct weft::detail::Implementation<weft::NonMaxSuppressionParams, T, weft::Cpu> {
  using Kernel = NonMaxSuppressionKernel;
};
#endif
