#pragma once

#include <algorithm>
#include <vector>

#include "weft/detail/families/gather/gathering.hpp"

namespace weft::inline v1 {

struct GatherNdParams {};

template <>
struct detail::Definition<GatherNdParams> : GatherDefinition<"GatherNd"> {
  static Shape output_shape(const GatherNdParams& /*params*/, const Operands& operands) {
    const Shape& input = operands.inputs[0].shape;
    const Shape& indices = operands.inputs[1].shape;
    require(indices.rank() > 0 && indices.back() <= input.rank(), "the indices have the shape ", indices,
            ", expected a last dimension of at most the input's rank ", input.rank());
    return joined({{indices, 0, indices.rank() - 1}, {input, depth(indices), input.rank()}});
  }

  static void reference(const GatherNdParams& /*params*/, const ReferenceCall& call) {
    const Shape& input = call.inputs[0].shape();
    const Shape& indices = call.inputs[1].shape();
    const Shape picks = joined({{indices, 0, indices.rank() - 1}});
    const int count = depth(indices);
    const std::vector<Index> values = checked_indices(call.inputs[1], joined({{input, 0, count}}));
    pull_elements(call.inputs[0], call.outputs[0], [&](const Coordinates& at) {
      Coordinates source{};
      std::copy_n(values.begin() + offset_of(picks, at) * count, count, source.begin());
      std::copy_n(at.begin() + picks.rank(), input.rank() - count, source.begin() + count);
      return source;
    });
  }

  static Gathering gathering(const GatherNdParams& /*params*/, const Shape& input, const Shape& indices) {
    return {.table = joined({{input, 0, depth(indices)}}),
            .picks = indices.size(0, indices.rank() - 1),
            .slice = input.size(depth(indices), input.rank())};
  }

 private:
  /// The number of the input's axes that a row of indices addresses.
  static int depth(const Shape& indices) { return static_cast<int>(indices.back()); }
};

/// Each row of indices [..., K] picks a slice along the input's first K axes: `gather(input, indices,
/// output)`. An index that is negative or too large throws; on OpenCL, it does so at the next wait.
template <detail::TypeOf<GatherNdParams> T, class Context = Cpu>
using GatherNd = detail::GatherFunctor<GatherNdParams, T, Context>;

}  // namespace weft::inline v1
