#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/conv2d.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/gemm/winograd.hpp"

namespace weft::inline v1::detail {

template <class T>
struct Implementation<Conv2dParams, T, Cpu> {
  using Kernel = ConvolutionKernel;
  static Kernel make(const Cpu& cpu, const Conv2dParams& params, Weights weights) {
    return {cpu, Definition<Conv2dParams>::form(params, weights[0].shape()), weights,
            conv2d_routines<T>(cpu, weights)};
  }
};

}  // namespace weft::inline v1::detail
#endif
