#pragma once

#include <algorithm>
#include <vector>

#include "weft/detail/graph/passes/rewriter.hpp"
#include "weft/ops/permute.hpp"
#include "weft/ops/transpose.hpp"

namespace weft::inline v1::detail {

/// The input axis behind each output axis of a Transpose or a Permute. Empty for any other layer.
inline std::vector<int> source_axes(const Layer& layer) {
  std::vector<int> axes;
  visit_params<TransposeParams, PermuteParams>(layer, [&]<class Params>(const Params& params) {
    const int rank = layer.outputs[0].shape.rank();
    const AxisOrder sources = Definition<Params>::sources(params, rank);
    axes.assign(sources.begin(), sources.begin() + rank);
  });
  return axes;
}

/// Joins two permutations in a row into one, and drops any that leaves the axes where they were.
inline void cancel_permutes(Rewriter& rewriter, LayerId id) {
  std::vector<int> axes = source_axes(rewriter.layer(id));
  if (axes.empty()) return;
  Value input = rewriter.layer(id).inputs[0];
  const std::vector<int> earlier = source_axes(rewriter.producer(input));
  const bool joined = !earlier.empty() && !std::is_sorted(axes.begin(), axes.end());
  if (joined) {
    for (int& axis : axes) axis = earlier[axis];
    input = rewriter.producer(input).inputs[0];
  }
  if (std::is_sorted(axes.begin(), axes.end())) {
    rewriter.bypass(id, {input});
  } else if (joined) {
    rewriter.rewrite(id, TransposeParams{axes}, {input}, {id});
  }
}

}  // namespace weft::inline v1::detail
