#pragma once

#include <optional>
#include <vector>

#include "weft/detail/families/depthwise/bottleneck.hpp"
#include "weft/detail/families/gemm/residual_conv2d.hpp"
#include "weft/detail/graph/layer_kernels.hpp"
#include "weft/detail/graph/passes/rewriter.hpp"
#include "weft/ops/add.hpp"

namespace weft::inline v1::detail {

/// The operation that is a layer followed by an Add, if there is one.
inline std::optional<Operation> with_residual(const Layer& layer, const ResidualAdd& add) {
  if (const auto* const conv = layer.get_if<Conv2dParams>();
      conv && Definition<ResidualConv2dParams>::fits(*conv)) {
    return ResidualConv2dParams{*conv, add};
  }
  const auto* const block = layer.get_if<BottleneckParams>();
  if (!block || block->add) return std::nullopt;
  BottleneckParams extended = *block;
  extended.add = add;
  return extended;
}

/// Moves an Add of two tensors of one shape into the epilogue of the convolution that gives either. A
/// constant is left alone, as it would have to broadcast once the batch grows.
inline void fuse_residual_add(Rewriter& rewriter, LayerId id) {
  const Graph& graph = rewriter.graph();
  const Layer& layer = graph.layer(id);
  const auto* const add = layer.get_if<AddParams>();
  if (!add || graph.info(layer.inputs[0]).shape != graph.info(layer.inputs[1]).shape) return;
  for (const int side : {1, 0}) {
    const Value convolved = layer.inputs[side];
    const Value residual = layer.inputs[1 - side];
    if (!rewriter.has_one_reader(convolved) || rewriter.is_constant(residual)) continue;
    const Layer& convolution = rewriter.producer(convolved);
    const std::optional<Operation> fused =
        with_residual(convolution, {graph.info(convolved).quantization, add->activation});
    if (!fused || has_computed_weights(graph, convolution)) continue;
    std::vector<Value> inputs = convolution.inputs;
    inputs.insert(inputs.begin() + 1, residual);
    if (rewriter.rewrite(id, *fused, inputs, {id, convolved.layer})) return;
  }
}

}  // namespace weft::inline v1::detail
