#pragma once

#include "weft/cpu/kernels/winograd.hpp"
#include "weft/ops/conv2d.hpp"

namespace weft::inline v1::detail {

template <class T>
struct Implementation<Conv2dParams, T, Cpu> {
  using Kernel = ChannelsLast<Conv2dKernel<T>, T>;
};

}  // namespace weft::inline v1::detail
