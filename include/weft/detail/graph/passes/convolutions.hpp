#pragma once

// What the passes around convolutions share.

#include <vector>

#include "weft/detail/graph/passes/rewriter.hpp"
#include "weft/ops/conv2d.hpp"
#include "weft/ops/conv3d.hpp"
#include "weft/ops/depthwise_conv2d.hpp"
#include "weft/ops/dynamic_conv2d.hpp"
#include "weft/ops/dynamic_fully_connected.hpp"
#include "weft/ops/fully_connected.hpp"
#include "weft/ops/transpose_conv2d.hpp"

namespace weft::inline v1::detail {

/// The input slots of a convolution.
inline constexpr int filter_slot = 1;
inline constexpr int bias_slot = 2;

/// Calls `visit(params)` for a layer or an operation that has a filter and a bias.
void visit_convolution(const auto& layer, const auto& visit) {
  visit_params<Conv2dParams, DepthwiseConv2dParams, FullyConnectedParams, TransposeConv2dParams,
               Conv3dParams>(layer, visit);
}

/// Calls `visit(params, rebuild)` for those layers, and with the plain parameters of one that quantises as it
/// runs. `rebuild(params)` gives the layer's operation with others in their place.
void visit_any_convolution(const Layer& layer, const auto& visit) {
  if (is_any_of<DynamicConv2dParams, DynamicFullyConnectedParams>(layer)) {
    return visit_params<DynamicConv2dParams, DynamicFullyConnectedParams>(layer, [&]<class Params>(
                                                                                     const Params& params) {
      visit(params.layer, [&](const auto& others) { return Operation(Params{others, params.whole_tensor}); });
    });
  }
  visit_convolution(layer, [&]<class Params>(const Params& params) {
    visit(params, [](const Params& others) { return Operation(others); });
  });
}

/// Calls `visit(params)` for a layer that slides a filter over images.
void visit_image_convolution(const Layer& layer, const auto& visit) {
  visit_params<Conv2dParams, DepthwiseConv2dParams>(layer, visit);
}

/// A convolution's filter and bias, behind another input.
inline std::vector<Value> with_input(const Layer& convolution, Value input) {
  return {input, convolution.inputs[filter_slot], convolution.inputs[bias_slot]};
}

}  // namespace weft::inline v1::detail
