#pragma once

#include "weft/cpu/kernels/convolution.hpp"
#include "weft/ops/fully_connected.hpp"

namespace weft::inline v1::detail {

template <class T>
struct Implementation<FullyConnectedParams, T, Cpu> {
  using Kernel = ConvolutionKernel<FullyConnectedParams, T>;
};

}  // namespace weft::inline v1::detail
