#pragma once

#include <array>

#include "weft/detail/families/gemm/convolution.hpp"

namespace weft::inline v1 {

/// Lists are in the order [depth, height, width].
struct Conv3dParams {
  std::array<int, 3> strides{1, 1, 1};
  std::array<int, 3> dilations{1, 1, 1};
  Padding padding = Padding::valid;
  Pads<3> pads{};
  int groups = 1;
  Clamp activation{};
  Layout layout = Layout::ndhwc;
};

template <>
struct detail::Definition<Conv3dParams> : ConvolutionDefinition<Conv3dParams, "Conv3d"> {
  static constexpr int weight_rank = 5;

  static Filter filter(const Conv3dParams& params, const Shape& weights) {
    require.positive(params.groups, "groups");
    return Filter::outputs_last(weights, {weights[0], weights[1], weights[2]}, weights[3], params.groups);
  }
};

/// Convolves [N, D, H, W, I] with weights [KD, KH, KW, I / groups, O] and an optional bias [O], giving
/// [N, OD, OH, OW, O].
template <detail::TypeOf<Conv3dParams> T, class Context = Cpu>
using Conv3d = detail::WeightedFunctor<Conv3dParams, T, Context>;

}  // namespace weft::inline v1
