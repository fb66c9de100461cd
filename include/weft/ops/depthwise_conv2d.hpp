#pragma once

#include <array>

#include "weft/detail/families/gemm/convolution.hpp"

namespace weft::inline v1 {

/// Lists are in the order [height, width].
struct DepthwiseConv2dParams {
  std::array<int, 2> strides{1, 1};
  std::array<int, 2> dilations{1, 1};
  Padding padding = Padding::valid;
  Pads<2> pads{};
  int depth_multiplier = 1;
  Clamp activation{};
  Layout layout = Layout::nhwc;

  bool operator==(const DepthwiseConv2dParams&) const = default;
};

template <>
struct detail::Definition<DepthwiseConv2dParams>
    : ConvolutionDefinition<DepthwiseConv2dParams, "DepthwiseConv2d"> {
  static constexpr int weight_rank = 4;

  static Filter filter(const DepthwiseConv2dParams& params, const Shape& weights) {
    require.positive(params.depth_multiplier, "depth_multiplier");
    require(weights[0] == 1 && weights[3] % params.depth_multiplier == 0, "the weights have the shape ",
            weights, ", expected [1, H, W, a multiple of ", params.depth_multiplier, "]");
    return Filter::outputs_last(weights, {1, weights[1], weights[2]}, 1,
                                weights[3] / params.depth_multiplier);
  }
};

/// Convolves each channel of [N, H, W, C] on its own, with weights [1, KH, KW, O] and an optional bias [O],
/// where O is C times the depth multiplier. Output `o` reads channel `o / depth_multiplier`.
template <detail::TypeOf<DepthwiseConv2dParams> T, class Context = Cpu>
using DepthwiseConv2d = detail::WeightedFunctor<DepthwiseConv2dParams, T, Context>;

}  // namespace weft::inline v1
