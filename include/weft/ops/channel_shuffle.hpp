#pragma once

#include <array>

#include "weft/detail/families/copy/definition.hpp"

namespace weft::inline v1 {

struct ChannelShuffleParams {
  int groups = 1;
  int axis = -1;
};

template <>
struct detail::Definition<ChannelShuffleParams> : MovementDefinition<"ChannelShuffle"> {
  static void check_setup(const ChannelShuffleParams& params, DataType /*type*/, Infos /*weights*/) {
    require.positive(params.groups, "groups");
  }

  static Shape output_shape(const ChannelShuffleParams& params, const Operands& operands) {
    const Shape& shape = operands.inputs[0].shape;
    const Index channels = shape[require.axis(params.axis, shape.rank())];
    require(params.groups > 0 && channels % params.groups == 0, "groups is ", params.groups,
            ", expected a divisor of the ", channels, " channels");
    return shape;
  }

  static MovedOutputs move_axes(ChannelShuffleParams& params, const AxisMap& map) {
    params.axis = map.moved_axis(params.axis);
    return map;
  }

  static void reference(const ChannelShuffleParams& params, const ReferenceCall& call) {
    const int axis = require.axis(params.axis, call.inputs[0].rank());
    const Index group_size = call.inputs[0].shape()[axis] / params.groups;
    pull_elements(call.inputs[0], call.outputs[0], [&](Coordinates at) {
      at[axis] = at[axis] % params.groups * group_size + at[axis] / params.groups;
      return at;
    });
  }

  static void describe(const ChannelShuffleParams& params, Infos inputs, Infos /*outputs*/, MoveList& moves) {
    const Shape& shape = inputs[0].shape;
    const int axis = require.axis(params.axis, shape.rank());
    const Shape grouped{shape.size(0, axis), params.groups, shape[axis] / params.groups,
                        shape.size(axis + 1, shape.rank())};
    moves.add({permuted_copy(grouped, std::array{0, 2, 1, 3})});
  }
};

/// Interleaves G groups of the C channels on an axis: `output[k * G + g] = input[g * (C / G) + k]`.
template <detail::TypeOf<ChannelShuffleParams> T, class Context = Cpu>
using ChannelShuffle = detail::UnaryFunctor<ChannelShuffleParams, T, Context>;

}  // namespace weft::inline v1
