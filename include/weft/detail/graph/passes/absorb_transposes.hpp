#pragma once

#include <utility>

#include "weft/detail/graph/axis_moves.hpp"
#include "weft/detail/graph/passes/rewriter.hpp"
#include "weft/ops/batch_matmul.hpp"

namespace weft::inline v1::detail {

/// Has a BatchMatMul read its right operand from before a Transpose of the last two axes.
inline void absorb_transpose(Rewriter& rewriter, LayerId id) {
  const Layer& layer = rewriter.layer(id);
  const auto* const product = layer.get_if<BatchMatMulParams>();
  if (!product || !rewriter.has_one_reader(layer.inputs[1])) return;
  const Layer& transpose = rewriter.producer(layer.inputs[1]);
  const int rank = rewriter.graph().info(layer.inputs[1]).shape.rank();
  if (rank < 2 || !transpose.get_if<TransposeParams>()) return;
  AxisMap swap = AxisMap::identity(rank);
  std::swap(swap.targets[rank - 2], swap.targets[rank - 1]);
  if (axis_map_of(transpose) != swap) return;

  BatchMatMulParams params = *product;
  params.transpose_right = !params.transpose_right;
  const auto keep_rank = [rank](BatchMatMulParams& /*params*/, const Sizes& sizes) {
    Checker{"Transpose"}.rank(sizes.inputs[1], "the input", rank);
  };
  rewriter.rewrite(id, with_sizes(params, 0, keep_rank), {layer.inputs[0], transpose.inputs[0]}, {id});
}

}  // namespace weft::inline v1::detail
