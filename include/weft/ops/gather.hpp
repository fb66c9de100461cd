#pragma once

#include <algorithm>
#include <vector>

#include "weft/detail/families/gather/gathering.hpp"

namespace weft::inline v1 {

struct GatherParams {
  int axis = 0;
  /// The number of leading axes that the input and the indices share: each batch has its own indices. A
  /// negative number counts back from the indices' rank.
  int batch_dims = 0;

  bool operator==(const GatherParams&) const = default;
};

template <>
struct detail::Definition<GatherParams> : GatherDefinition<"Gather"> {
  static Shape output_shape(const GatherParams& params, const Operands& operands) {
    const Shape& input = operands.inputs[0].shape;
    const Shape& indices = operands.inputs[1].shape;
    const auto [axis, batch_dims] = resolved(params, input, indices);
    return joined({{input, 0, axis}, {indices, batch_dims, indices.rank()}, {input, axis + 1, input.rank()}});
  }

  static void reference(const GatherParams& params, const ReferenceCall& call) {
    const Shape& input = call.inputs[0].shape();
    const Shape& indices = call.inputs[1].shape();
    const GatherParams at_front = resolved(params, input, indices);
    const int axis = at_front.axis;
    const int pick_rank = indices.rank() - at_front.batch_dims;
    const std::vector<Index> values = checked_indices(call.inputs[1], {input[axis]});
    pull_elements(call.inputs[0], call.outputs[0], [&](const Coordinates& at) {
      Coordinates pick = at;
      std::copy_n(at.begin() + axis, pick_rank, pick.begin() + at_front.batch_dims);
      Coordinates source = at;
      source[axis] = values[offset_of(indices, pick)];
      std::copy_n(at.begin() + axis + pick_rank, input.rank() - axis - 1, source.begin() + axis + 1);
      return source;
    });
  }

  static Gathering gathering(const GatherParams& params, const Shape& input, const Shape& indices) {
    const auto [axis, batch_dims] = resolved(params, input, indices);
    return {.batches = input.size(0, batch_dims),
            .outer = input.size(batch_dims, axis),
            .table = {input[axis]},
            .picks = indices.size(batch_dims, indices.rank()),
            .slice = input.size(axis + 1, input.rank())};
  }

 private:
  /// The parameters, checked and counted from the front.
  static GatherParams resolved(const GatherParams& params, const Shape& input, const Shape& indices) {
    const int axis = require.axis(params.axis, input.rank());
    const int batch_dims = params.batch_dims < 0 ? params.batch_dims + indices.rank() : params.batch_dims;
    const int most = std::min(axis, indices.rank());
    require(batch_dims >= 0 && batch_dims <= most, "batch_dims is ", params.batch_dims, ", expected 0 to ",
            most);
    require(std::equal(input.begin(), input.begin() + batch_dims, indices.begin()),
            "the indices have the shape ", indices, ", expected the first ", batch_dims, " dimensions of ",
            input);
    return {axis, batch_dims};
  }
};

/// Picks slices along an axis, which the shape of the indices replaces: `gather(input, indices, output)`. An
/// index that is negative or too large throws; on OpenCL, it does so at the next wait.
template <detail::TypeOf<GatherParams> T, class Context = Cpu>
using Gather = detail::GatherFunctor<GatherParams, T, Context>;

}  // namespace weft::inline v1
