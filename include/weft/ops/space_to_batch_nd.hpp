#pragma once

#include <vector>

#include "weft/detail/families/copy/batch_blocks.hpp"

namespace weft::inline v1 {

/// Lists have one entry for each spatial axis, such as [height, width].
struct SpaceToBatchNdParams {
  std::vector<int> block_shape{1, 1};
  /// Filled with real zeros.
  Margins pads{};
  Layout layout = Layout::nhwc;
};

template <>
struct detail::Definition<SpaceToBatchNdParams> : BatchBlocksDefinition<"SpaceToBatchNd"> {
  static BatchBlocks blocks(const SpaceToBatchNdParams& params) {
    return checked_blocks(params, params.pads, "pads");
  }

  static void check_setup(const SpaceToBatchNdParams& params, DataType /*type*/, Infos /*weights*/) {
    blocks(params);
  }

  static Shape output_shape(const SpaceToBatchNdParams& params, const Operands& operands) {
    return blocks(params).batched_shape(require, operands.inputs[0].shape);
  }

  static MovedOutputs move_axes(SpaceToBatchNdParams& params, const AxisMap& map) {
    return move_layout(params.layout, map);
  }

  static void reference(const SpaceToBatchNdParams& params, const ReferenceCall& call) {
    const BatchBlocks move = blocks(params);
    pull_elements(call.inputs[0], call.outputs[0], [&](const Coordinates& at) {
      return move.spatial_coordinates(call.inputs[0].shape(), at);
    });
  }

  static void describe(const SpaceToBatchNdParams& params, Infos inputs, Infos outputs, MoveList& moves) {
    moves.set_fill(stored_element(outputs[0], 0));
    blocks(params).describe(inputs[0].shape, outputs[0].shape, BatchBlocks::Direction::to_batch, moves);
  }
};

/// Pads [N, H, W, C], and gives each cell of a block its own image: [BH * BW * N, H / BH, W / BW, C]. There
/// may be any number of spatial axes.
template <detail::TypeOf<SpaceToBatchNdParams> T, class Context = Cpu>
using SpaceToBatchNd = detail::UnaryFunctor<SpaceToBatchNdParams, T, Context>;

}  // namespace weft::inline v1
