#pragma once

#include "weft/detail/graph/layer_kernels.hpp"
#include "weft/detail/graph/passes/rewriter.hpp"
#include "weft/ops/mul.hpp"
#include "weft/ops/softmax.hpp"

namespace weft::inline v1::detail {

/// Makes a constant factor on a float Softmax's logits part of its beta. Attention scales its scores so, and
/// they are the largest tensor that it has.
inline void absorb_softmax_scale(Rewriter& rewriter, LayerId id) {
  const Layer& layer = rewriter.layer(id);
  const auto* const softmax = layer.get_if<SoftmaxParams>();
  if (!softmax || !is_float(layer.outputs[0].type)) return;
  const Value scaled = layer.inputs[0];
  const auto* const product = rewriter.sole_producer<MulParams>(scaled);
  if (!product || product->activation != Clamp{}) return;
  for (const int side : {0, 1}) {
    const Value factor = rewriter.producer(scaled).inputs[side];
    const Value logits = rewriter.producer(scaled).inputs[1 - side];
    const Shape& shape = rewriter.graph().info(factor).shape;
    if (!rewriter.is_constant(factor) || shape.size() != 1 ||
        shape.rank() > rewriter.graph().info(logits).shape.rank())
      continue;
    SoftmaxParams params = *softmax;
    params.beta *= real_values(constant_view(rewriter.producer(factor)))[0];
    if (is_valid_scale(params.beta) && rewriter.rewrite(id, params, {logits}, {id, scaled.layer})) return;
  }
}

}  // namespace weft::inline v1::detail
