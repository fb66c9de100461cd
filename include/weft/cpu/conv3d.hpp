#pragma once

#include "weft/cpu/kernels/convolution.hpp"
#include "weft/ops/conv3d.hpp"

namespace weft::inline v1::detail {

template <class T>
struct Implementation<Conv3dParams, T, Cpu> {
  using Kernel = ChannelsLast<ConvolutionKernel<Conv3dParams, T>, T>;
};

}  // namespace weft::inline v1::detail
