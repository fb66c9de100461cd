#pragma once

#include "weft/cpu/channels_last.hpp"
#include "weft/cpu/kernels/resize.hpp"
#include "weft/ops/resize.hpp"

namespace weft::inline v1::detail {

template <class T>
struct Implementation<ResizeParams, T, Cpu> {
  using Kernel = ChannelsLast<ResizeKernel<T>, T>;
};

}  // namespace weft::inline v1::detail
