#pragma once

#include <algorithm>
#include <vector>

#include "weft/detail/families/copy/definition.hpp"

namespace weft::inline v1 {

struct ReshapeParams {
  /// An entry that stands for whatever the others leave. There may be one.
  static constexpr int infer = -1;
  /// An entry that stands for the input's dimension at the same position.
  static constexpr int keep = -2;

  std::vector<int> shape{};

  bool operator==(const ReshapeParams&) const = default;
};

template <>
struct detail::Definition<ReshapeParams> : MovementDefinition<"Reshape"> {
  static constexpr bool in_place = true;

  static void check_setup(const ReshapeParams& params, DataType /*type*/, Infos /*weights*/) {
    const std::vector<int>& shape = params.shape;
    require(std::ssize(shape) <= Shape::max_rank, "shape is ", shape, ", expected at most ", Shape::max_rank,
            " entries");
    require(std::count(shape.begin(), shape.end(), ReshapeParams::infer) <= 1, "shape is ", shape,
            ", expected at most one -1");
    for (const int entry : shape) {
      require(entry >= ReshapeParams::keep, "shape has ", entry, ", expected a dimension, infer or keep");
    }
  }

  static Shape output_shape(const ReshapeParams& params, const Operands& operands) {
    const Shape& input = operands.inputs[0].shape;
    Shape shape;
    int inferred = -1;
    for (const int entry : params.shape) {
      const int axis = shape.rank();
      const bool kept = entry == ReshapeParams::keep;
      require(!kept || axis < input.rank(), "shape keeps axis ", axis, ", expected an axis of ", input);
      if (entry == ReshapeParams::infer) inferred = axis;
      shape.push_back(kept ? input[axis] : axis == inferred ? 1 : entry);
    }
    const Index known = within_limits(shape).size();
    if (inferred >= 0)
      shape[inferred] = known > 0 ? input.size() / known : nonzero_size(input) / nonzero_size(shape);
    require(shape.size() == input.size(), "shape is ", params.shape, ", expected one that holds the ",
            input.size(), " elements of ", input);
    return shape;
  }

  static void reference(const ReshapeParams& /*params*/, const ReferenceCall& call) {
    for (Index at = 0; at < call.outputs[0].shape().size(); ++at) {
      copy_element(call.inputs[0], at, call.outputs[0], at);
    }
  }

  static void describe(const ReshapeParams& /*params*/, Infos inputs, Infos /*outputs*/, MoveList& moves) {
    moves.add({contiguous_copy(inputs[0].shape.size())});
  }

 private:
  /// Lets `{keep, infer}` flatten an empty batch as it does any other.
  static Index nonzero_size(const Shape& shape) {
    Index product = 1;
    for (const Index extent : shape) product *= std::max<Index>(extent, 1);
    return product;
  }
};

/// Gives the same elements another shape. It may run in place, and then copies nothing.
template <detail::TypeOf<ReshapeParams> T, class Context = Cpu>
using Reshape = detail::UnaryFunctor<ReshapeParams, T, Context>;

}  // namespace weft::inline v1
