#pragma once

#include "weft/detail/families/copy/depth_blocks.hpp"

namespace weft::inline v1 {

struct DepthToSpaceParams {
  int block_size = 1;
  Layout layout = Layout::nhwc;
};

template <>
struct detail::Definition<DepthToSpaceParams> : DepthBlocksDefinition<DepthToSpaceParams, "DepthToSpace"> {
  static Shape output_shape(const DepthToSpaceParams& params, const Operands& operands) {
    const Volume deep = input_image(params, operands.inputs[0]);
    const Index block = params.block_size;
    const Index cells = block * block;
    require(deep.channels % cells == 0, "the input has ", deep.channels, " channels, expected a multiple of ",
            cells, ", the square of block_size");
    return Volume{deep.batch, {1, deep.height() * block, deep.width() * block}, deep.channels / cells}.shape(
        4, params.layout);
  }

  static void reference(const DepthToSpaceParams& params, const ReferenceCall& call) {
    push_elements(call.inputs[0], call.outputs[0], [&](const Coordinates& at) {
      return wide_coordinates(params, call.outputs[0].shape(), at);
    });
  }

  static void describe(const DepthToSpaceParams& params, Infos /*inputs*/, Infos outputs, MoveList& moves) {
    moves.add({wide_to_deep(params, outputs[0].shape).reversed()});
  }
};

/// Turns each pixel into a block of B by B pixels: [N, H, W, C] gives [N, H * B, W * B, C / (B * B)].
template <detail::TypeOf<DepthToSpaceParams> T, class Context = Cpu>
using DepthToSpace = detail::UnaryFunctor<DepthToSpaceParams, T, Context>;

}  // namespace weft::inline v1
