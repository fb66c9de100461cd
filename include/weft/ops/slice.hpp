#pragma once

#include <vector>

#include "weft/detail/families/copy/region.hpp"

namespace weft::inline v1 {

/// Each list has one entry for each axis.
struct SliceParams {
  std::vector<int> begin{};
  /// -1 reaches the end of the axis, however long it is.
  std::vector<int> size{};

  bool operator==(const SliceParams&) const = default;
};

template <>
struct detail::Definition<SliceParams> : MovementDefinition<"Slice"> {
  static Region region(const SliceParams& params, const Shape& input) {
    return Region::of(require, input, params.begin, params.size);
  }

  static Shape output_shape(const SliceParams& params, const Operands& operands) {
    return region(params, operands.inputs[0].shape).shape;
  }

  static MovedOutputs move_axes(SliceParams& params, const AxisMap& map) {
    params = {map.moved_list(params.begin, 0), map.moved_list(params.size, -1)};
    return map;
  }

  static void reference(const SliceParams& params, const ReferenceCall& call) {
    const Region box = region(params, call.inputs[0].shape());
    pull_elements(call.inputs[0], call.outputs[0], [&](const Coordinates& at) { return box.outer(at); });
  }

  static void describe(const SliceParams& params, Infos inputs, Infos /*outputs*/, MoveList& moves) {
    moves.add({region(params, inputs[0].shape).copy_out_of(inputs[0].shape)});
  }
};

/// Copies a box out of a tensor.
template <detail::TypeOf<SliceParams> T, class Context = Cpu>
using Slice = detail::UnaryFunctor<SliceParams, T, Context>;

}  // namespace weft::inline v1
