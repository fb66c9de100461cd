#pragma once

#include "weft/cpu/kernels/convolution.hpp"
#include "weft/ops/conv2d.hpp"

namespace weft::inline v1::detail {

template <class T>
struct Implementation<Conv2dParams, T, Cpu> {
  using Kernel = ChannelsLast<ConvolutionKernel<Conv2dParams, T>>;
};

}  // namespace weft::inline v1::detail
