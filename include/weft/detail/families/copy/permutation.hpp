#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "weft/detail/families/copy/definition.hpp"

namespace weft::inline v1::detail {

/// Axes counted from the front, in some order.
using AxisOrder = std::array<int, Shape::max_rank>;

/// The base of Transpose and Permute. Their definitions give `sources(params, rank)`: the input axis behind
/// each output axis.
template <class Params, Name Title>
struct PermutationDefinition : MovementDefinition<Title> {
  using MovementDefinition<Title>::require;

  static Shape output_shape(const Params& params, const Operands& operands) {
    const Shape& input = operands.inputs[0].shape;
    const AxisOrder sources = Definition<Params>::sources(params, input.rank());
    Shape shape;
    for (int axis = 0; axis < input.rank(); ++axis) shape.push_back(input[sources[axis]]);
    return shape;
  }

  static void reference(const Params& params, const ReferenceCall& call) {
    const int rank = call.inputs[0].rank();
    const AxisOrder sources = Definition<Params>::sources(params, rank);
    pull_elements(call.inputs[0], call.outputs[0], [&](const Coordinates& at) {
      Coordinates source{};
      for (int axis = 0; axis < rank; ++axis) source[sources[axis]] = at[axis];
      return source;
    });
  }

  static void describe(const Params& params, Infos inputs, Infos /*outputs*/, MoveList& moves) {
    const Shape& input = inputs[0].shape;
    const AxisOrder sources = Definition<Params>::sources(params, input.rank());
    moves.add({permuted_copy(input, std::span(sources).first(input.rank()))});
  }

 protected:
  /// Checks that a list names each axis once. An empty one names them in reverse.
  static AxisOrder checked_order(const std::vector<int>& list, std::string_view role, int rank) {
    if (!list.empty()) MovementDefinition<Title>::check_length(list, role, rank);
    AxisOrder order{};
    for (int axis = 0; axis < rank; ++axis) {
      order[axis] = list.empty() ? rank - 1 - axis : require.axis(list[axis], rank);
      require(std::count(order.begin(), order.begin() + axis, order[axis]) == 0, role, " is ", list,
              ", expected each axis once");
    }
    return order;
  }
};

}  // namespace weft::inline v1::detail
