#pragma once

#include <array>

#include "weft/detail/families/gemm/convolution.hpp"

namespace weft::inline v1 {

/// Lists are in the order [height, width].
struct Conv2dParams {
  std::array<int, 2> strides{1, 1};
  std::array<int, 2> dilations{1, 1};
  Padding padding = Padding::valid;
  Pads<2> pads{};
  int groups = 1;
  Clamp activation{};
  Layout layout = Layout::nhwc;

  bool operator==(const Conv2dParams&) const = default;
};

template <>
struct detail::Definition<Conv2dParams> : ConvolutionDefinition<Conv2dParams, "Conv2d"> {
  static constexpr int weight_rank = 4;

  static Filter filter(const Conv2dParams& params, const Shape& weights) {
    require.positive(params.groups, "groups");
    return Filter::outputs_first(weights[0], {1, weights[1], weights[2]}, weights[3], params.groups);
  }
};

/// Convolves [N, H, W, I] with weights [O, KH, KW, I / groups] and an optional bias [O], giving
/// [N, OH, OW, O]. The layout applies to the input and the output, never to the weights.
template <detail::TypeOf<Conv2dParams> T, class Context = Cpu>
using Conv2d = detail::WeightedFunctor<Conv2dParams, T, Context>;

}  // namespace weft::inline v1
