#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/depthwise_conv2d.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/depthwise/kernel.hpp"
#include "weft/detail/cpu/gemm/convolution.hpp"

namespace weft::inline v1::detail {

template <class T>
struct Implementation<DepthwiseConv2dParams, T, Cpu> {
  using Kernel = ChannelsLast<DepthwiseKernel>;
  static Kernel make(const Cpu& cpu, const DepthwiseConv2dParams& params, Weights weights) {
    return {cpu, params.layout, ChannelsLastCopies::of<T>(), [&] {
              return DepthwiseKernel(cpu, with_channels_last(params),
                                     DepthwiseRowMaker::make<T>(cpu, params, weights));
            }};
  }
};

/// Sums of 16-bit data outgrow a float, so they take the GEMM, with one group for each channel.
template <std::same_as<std::int16_t> T>
struct Implementation<DepthwiseConv2dParams, T, Cpu> : ByImplicitGemm<DepthwiseConv2dParams, T> {};

}  // namespace weft::inline v1::detail
#endif
