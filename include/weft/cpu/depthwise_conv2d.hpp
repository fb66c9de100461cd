#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/depthwise_conv2d.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/copy/channels_last.hpp"
#include "weft/detail/cpu/depthwise/kernel.hpp"

namespace weft::inline v1::detail {

template <class T>
struct Implementation<DepthwiseConv2dParams, T, Cpu> {
  using Kernel = ChannelsLast<DepthwiseKernel>;
  static Kernel make(const Cpu& cpu, const DepthwiseConv2dParams& params, Weights weights) {
    return {cpu, params.layout, ChannelsLastCopies::of<T>(),
            [&] { return DepthwiseKernel::make<T>(cpu, with_channels_last(params), weights); }};
  }
};

}  // namespace weft::inline v1::detail
#endif
