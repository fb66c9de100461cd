#pragma once

#include <vector>

#include "weft/detail/families/copy/batch_blocks.hpp"

namespace weft::inline v1 {

/// Lists have one entry for each spatial axis, such as [height, width].
struct BatchToSpaceNdParams {
  std::vector<int> block_shape{1, 1};
  Margins crops{};
  Layout layout = Layout::nhwc;
};

template <>
struct detail::Definition<BatchToSpaceNdParams> : BatchBlocksDefinition<"BatchToSpaceNd"> {
  static BatchBlocks blocks(const BatchToSpaceNdParams& params) {
    return checked_blocks(params, params.crops, "crops");
  }

  static void check_setup(const BatchToSpaceNdParams& params, DataType /*type*/, Infos /*weights*/) {
    blocks(params);
  }

  static Shape output_shape(const BatchToSpaceNdParams& params, const Operands& operands) {
    return blocks(params).spatial_shape(require, operands.inputs[0].shape);
  }

  static MovedOutputs move_axes(BatchToSpaceNdParams& params, const AxisMap& map) {
    return move_layout(params.layout, map);
  }

  static void reference(const BatchToSpaceNdParams& params, const ReferenceCall& call) {
    const BatchBlocks move = blocks(params);
    push_elements(call.inputs[0], call.outputs[0], [&](const Coordinates& at) {
      return move.spatial_coordinates(call.outputs[0].shape(), at);
    });
  }

  static void describe(const BatchToSpaceNdParams& params, Infos inputs, Infos outputs, MoveList& moves) {
    blocks(params).describe(outputs[0].shape, inputs[0].shape, BatchBlocks::Direction::to_space, moves);
  }
};

/// Undoes SpaceToBatchNd: [BH * BW * N, H, W, C] gives [N, H * BH, W * BW, C], less the crops.
template <detail::TypeOf<BatchToSpaceNdParams> T, class Context = Cpu>
using BatchToSpaceNd = detail::UnaryFunctor<BatchToSpaceNdParams, T, Context>;

}  // namespace weft::inline v1
