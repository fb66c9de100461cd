#pragma once

#include "weft/detail/families/copy/join.hpp"

namespace weft::inline v1 {

struct ConcatParams {
  int axis = 0;

  bool operator==(const ConcatParams&) const = default;
};

template <>
struct detail::Definition<ConcatParams> : JoinDefinition<"Concat"> {
  static Shape output_shape(const ConcatParams& params, const Operands& operands) {
    const Shape& first = operands.inputs[0].shape;
    const int axis = require.axis(params.axis, first.rank());
    Shape shape = first;
    for (const TensorInfo& input : operands.inputs.subspan(1)) {
      require(
          input.shape.rank() == first.rank() && without_axis(input.shape, axis) == without_axis(first, axis),
          "an input has the shape ", input.shape, ", expected ", first, " on every axis but ", axis);
      shape[axis] += input.shape[axis];
    }
    return shape;
  }

  static MovedOutputs move_axes(ConcatParams& params, const AxisMap& map) {
    params.axis = map.moved_axis(params.axis);
    return map;
  }

  static void reference(const ConcatParams& params, const ReferenceCall& call) {
    const int axis = require.axis(params.axis, call.outputs[0].rank());
    Index start = 0;
    for (const AnyConstView& input : call.inputs) {
      push_elements(input, call.outputs[0], [&](Coordinates at) {
        at[axis] += start;
        return at;
      });
      start += input.shape()[axis];
    }
  }
};

/// Joins tensors along an axis, the only one on which their shapes may differ: `concat({a, b}, output)`.
/// Quantised inputs are converted to the output's scale and zero point.
template <detail::TypeOf<ConcatParams> T, class Context = Cpu>
using Concat = detail::JoinFunctor<ConcatParams, T, Context>;

}  // namespace weft::inline v1
