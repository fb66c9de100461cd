#pragma once

#include "weft/cpu/kernels/convolution.hpp"
#include "weft/ops/transpose_conv2d.hpp"

namespace weft::inline v1::detail {

template <class T>
struct Implementation<TransposeConv2dParams, T, Cpu> {
  using Kernel = ChannelsLast<ConvolutionKernel<TransposeConv2dParams, T>, T>;
};

}  // namespace weft::inline v1::detail
