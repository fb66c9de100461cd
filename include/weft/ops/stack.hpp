#pragma once

#include <algorithm>

#include "weft/detail/families/copy/join.hpp"

namespace weft::inline v1 {

struct StackParams {
  /// The position of the new axis in the output.
  int axis = 0;

  bool operator==(const StackParams&) const = default;
};

template <>
struct detail::Definition<StackParams> : JoinDefinition<"Stack"> {
  static Shape output_shape(const StackParams& params, const Operands& operands) {
    const Shape& first = operands.inputs[0].shape;
    require(first.rank() < Shape::max_rank, "an input has the shape ", first, ", expected a rank below ",
            Shape::max_rank);
    for (const TensorInfo& input : operands.inputs) require.shape(input, "an input", first);
    return with_axis(first, require.axis(params.axis, first.rank() + 1), std::ssize(operands.inputs));
  }

  static void reference(const StackParams& params, const ReferenceCall& call) {
    const int axis = require.axis(params.axis, call.outputs[0].rank());
    for (Index index = 0; index < std::ssize(call.inputs); ++index) {
      push_elements(call.inputs[index], call.outputs[0], [&](Coordinates at) {
        std::copy_backward(at.begin() + axis, at.end() - 1, at.end());
        at[axis] = index;
        return at;
      });
    }
  }
};

/// Joins tensors of one shape along a new axis: `stack({a, b}, output)`. Quantised inputs are converted to
/// the output's scale and zero point.
template <detail::TypeOf<StackParams> T, class Context = Cpu>
using Stack = detail::JoinFunctor<StackParams, T, Context>;

}  // namespace weft::inline v1
