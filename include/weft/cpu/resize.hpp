#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/resize.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/copy/channels_last.hpp"
#include "weft/detail/cpu/resize/kernel.hpp"

namespace weft::inline v1::detail {

template <class T>
struct Implementation<ResizeParams, T, Cpu> {
  using Kernel = ChannelsLast<ResizeKernel>;
  static Kernel make(const Cpu& cpu, const ResizeParams& params, Weights /*weights*/) {
    const auto bilinear = WEFT_FOR_TARGET(features_of(cpu), resize_bilinear<T>);
    return {cpu, params.layout, ChannelsLastCopies::of<T>(),
            [&] { return ResizeKernel(cpu, with_channels_last(params), data_type_of<T>, bilinear); }};
  }
};

}  // namespace weft::inline v1::detail
#endif
