#pragma once

#include "weft/cpu/kernels/convolution.hpp"
#include "weft/cpu/kernels/depthwise.hpp"
#include "weft/ops/depthwise_conv2d.hpp"

namespace weft::inline v1::detail {

template <class T>
struct Implementation<DepthwiseConv2dParams, T, Cpu> {
  /// Sums of 16-bit data outgrow a float, so they take the GEMM, with one group for each channel.
  using Kernel =
      ChannelsLast<std::conditional_t<std::same_as<T, std::int16_t>,
                                      ConvolutionKernel<DepthwiseConv2dParams, T>, DepthwiseKernel<T>>,
                   T>;
};

}  // namespace weft::inline v1::detail
