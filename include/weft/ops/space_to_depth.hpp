#pragma once

#include "weft/detail/families/copy/depth_blocks.hpp"

namespace weft::inline v1 {

struct SpaceToDepthParams {
  int block_size = 1;
  Layout layout = Layout::nhwc;
};

template <>
struct detail::Definition<SpaceToDepthParams> : DepthBlocksDefinition<SpaceToDepthParams, "SpaceToDepth"> {
  static Shape output_shape(const SpaceToDepthParams& params, const Operands& operands) {
    const Volume wide = input_image(params, operands.inputs[0]);
    const Index block = params.block_size;
    require(wide.height() % block == 0 && wide.width() % block == 0, "block_size is ", block,
            ", expected a divisor of the height ", wide.height(), " and the width ", wide.width());
    return Volume{wide.batch, {1, wide.height() / block, wide.width() / block}, wide.channels * block * block}
        .shape(4, params.layout);
  }

  static void reference(const SpaceToDepthParams& params, const ReferenceCall& call) {
    pull_elements(call.inputs[0], call.outputs[0], [&](const Coordinates& at) {
      return wide_coordinates(params, call.inputs[0].shape(), at);
    });
  }

  static void describe(const SpaceToDepthParams& params, Infos inputs, Infos /*outputs*/, MoveList& moves) {
    moves.add({wide_to_deep(params, inputs[0].shape)});
  }
};

/// Turns each block of B by B pixels into one pixel: [N, H, W, C] gives [N, H / B, W / B, B * B * C].
template <detail::TypeOf<SpaceToDepthParams> T, class Context = Cpu>
using SpaceToDepth = detail::UnaryFunctor<SpaceToDepthParams, T, Context>;

}  // namespace weft::inline v1
