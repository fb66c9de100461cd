#pragma once

#include <vector>

#include "weft/detail/families/copy/definition.hpp"

namespace weft::inline v1 {

struct TileParams {
  /// How often each axis repeats.
  std::vector<int> multiples{};

  bool operator==(const TileParams&) const = default;
};

template <>
struct detail::Definition<TileParams> : MovementDefinition<"Tile"> {
  static Shape output_shape(const TileParams& params, const Operands& operands) {
    Shape shape = operands.inputs[0].shape;
    check_length(params.multiples, "multiples", shape.rank());
    for (int axis = 0; const int multiple : params.multiples) {
      require(multiple >= 0, "multiples has ", multiple, ", expected at least 0");
      shape[axis++] *= multiple;
    }
    return shape;
  }

  static MovedOutputs move_axes(TileParams& params, const AxisMap& map) {
    params.multiples = map.moved_list(params.multiples, 1);
    return map;
  }

  static void reference(const TileParams& /*params*/, const ReferenceCall& call) {
    const Shape& input = call.inputs[0].shape();
    pull_elements(call.inputs[0], call.outputs[0], [&](Coordinates at) {
      for (int axis = 0; axis < input.rank(); ++axis) at[axis] %= input[axis];
      return at;
    });
  }

  static void describe(const TileParams& params, Infos inputs, Infos outputs, MoveList& moves) {
    const Shape& input = inputs[0].shape;
    const Strides from = dense_strides(input);
    const Strides to = dense_strides(outputs[0].shape);
    StridedCopy copy;
    for (int axis = 0; axis < input.rank(); ++axis) {
      copy.push_back({params.multiples[axis], 0, input[axis] * to[axis]});
      copy.push_back({input[axis], from[axis], to[axis]});
    }
    moves.add({copy});
  }
};

/// Repeats a tensor along each axis.
template <detail::TypeOf<TileParams> T, class Context = Cpu>
using Tile = detail::UnaryFunctor<TileParams, T, Context>;

}  // namespace weft::inline v1
