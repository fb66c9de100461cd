#pragma once

#include <array>

#include "weft/detail/graph/passes/convolutions.hpp"
#include "weft/ops/batch_to_space_nd.hpp"
#include "weft/ops/space_to_batch_nd.hpp"

namespace weft::inline v1::detail {

/// Turns SpaceToBatchNd, a plain convolution and BatchToSpaceNd into one dilated convolution, whose padding
/// is what the first added and the last did not crop.
inline void dilate_convolution(Rewriter& rewriter, LayerId id) {
  const Layer& layer = rewriter.layer(id);
  const auto* const to_space = layer.get_if<BatchToSpaceNdParams>();
  if (!to_space || to_space->block_shape.size() != 2 || !rewriter.has_one_reader(layer.inputs[0])) return;
  const Layer& convolution = rewriter.producer(layer.inputs[0]);
  visit_image_convolution(convolution, [&](auto params) {
    constexpr std::array ones{1, 1};
    const Layer& first = rewriter.producer(convolution.inputs[0]);
    const auto* const to_batch = first.get_if<SpaceToBatchNdParams>();
    if (!to_batch || to_batch->block_shape != to_space->block_shape || to_batch->layout != params.layout ||
        to_space->layout != params.layout || params.strides != ones || params.dilations != ones ||
        params.padding != Padding::valid || params.pads != Pads<2>{}) {
      return;
    }
    for (const int axis : {0, 1}) {
      const auto left = [&](const std::vector<int>& pads, const std::vector<int>& crops) {
        return static_cast<int>(entry_or(pads, axis, 0) - entry_or(crops, axis, 0));
      };
      params.dilations[axis] = to_batch->block_shape[axis];
      params.pads.before[axis] = left(to_batch->pads.before, to_space->crops.before);
      params.pads.after[axis] = left(to_batch->pads.after, to_space->crops.after);
      if (params.pads.before[axis] < 0 || params.pads.after[axis] < 0) return;
    }
    if (layer.outputs[0].bytes() == 0 || rewriter.graph().info(first.inputs[0]).bytes() == 0) return;
    if (rewriter.rewrite(id, params, with_input(convolution, first.inputs[0]), {layer.inputs[0].layer}))
      rewriter.drop_demands();
  });
}

}  // namespace weft::inline v1::detail
