#pragma once

#include "weft/detail/graph/passes/rewriter.hpp"
#include "weft/ops/batch_matmul.hpp"
#include "weft/ops/dequantize.hpp"
#include "weft/ops/fully_connected.hpp"

namespace weft::inline v1::detail {

/// Makes a FullyConnected, which packs its weights once, of a product with one constant matrix.
inline void pack_constant_product(Rewriter& rewriter, LayerId id) {
  const Layer& layer = rewriter.layer(id);
  const auto* const product = layer.get_if<BatchMatMulParams>();
  if (!product || product->transpose_left) return;
  const Value matrix = layer.inputs[1];
  const Layer& source = rewriter.producer(matrix);
  const TensorInfo& info = rewriter.graph().info(matrix);
  if (!rewriter.is_constant(source.get_if<DequantizeParams>() ? source.inputs[0] : matrix) ||
      info.shape.rank() != 2 || info.shape.size() == 0 || info.type != layer.outputs[0].type)
    return;
  const FullyConnectedParams dense{.transposed_weights = !product->transpose_right, .keep_dims = true};
  rewriter.rewrite(id, dense, {layer.inputs[0], matrix, Value{}}, {id});
}

}  // namespace weft::inline v1::detail
