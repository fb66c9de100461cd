#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/fully_connected.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/gemm/block_product.hpp"
#include "weft/detail/cpu/gemm/convolution.hpp"

namespace weft::inline v1::detail {

template <class T>
struct Implementation<FullyConnectedParams, T, Cpu> {
  using OnBlocks = ByBlockProduct<FullyConnectedParams, float>;
  using Kernel = ConvolutionKernel;
  static Kernel make(const Cpu& cpu, const FullyConnectedParams& params, Weights weights) {
    return {cpu,
            Definition<FullyConnectedParams>::form(params, weights[0].shape()),
            weights,
            {compact_kernels<T>(features_of(cpu), weights[0].info())}};
  }
};

}  // namespace weft::inline v1::detail
#endif
