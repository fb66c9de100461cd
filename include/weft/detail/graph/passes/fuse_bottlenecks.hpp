#pragma once

#include <vector>

#include "weft/detail/families/depthwise/bottleneck.hpp"
#include "weft/detail/graph/passes/convolutions.hpp"

namespace weft::inline v1::detail {

/// Joins a depthwise convolution with the 1x1 convolution after it, and with any before it, so that the wide
/// tensors between them can stay in the cache.
inline void fuse_bottleneck(Rewriter& rewriter, LayerId id) {
  const Graph& graph = rewriter.graph();
  const auto fits = [&](const auto* params, LayerId stage) {
    return params && Definition<BottleneckParams>::fits(
                         *params, graph.info(graph.layer(stage).inputs[filter_slot]).shape);
  };
  const Layer& last = graph.layer(id);
  if (!fits(last.get_if<Conv2dParams>(), id)) return;
  const Value filtered = last.inputs[0];
  const auto* const depthwise = rewriter.sole_producer<DepthwiseConv2dParams>(filtered);
  if (!fits(depthwise, filtered.layer)) return;

  const Layer& middle = rewriter.producer(filtered);
  const Value expanded = middle.inputs[0];
  // A window along one axis belongs to a sequence, which has no rows to take in bands.
  const Shape& window = graph.info(middle.inputs[filter_slot]).shape;
  if (window[1] == 1 || window[2] == 1) return;
  const auto with_weights = [&](std::vector<Value> inputs) {
    for (const Layer* stage : {&middle, &last})
      inputs.insert(inputs.end(), stage->inputs.begin() + 1, stage->inputs.end());
    return inputs;
  };
  BottleneckParams pair;
  pair.depthwise = *depthwise;
  pair.filtered = graph.info(filtered).quantization;
  pair.project = *last.get_if<Conv2dParams>();
  if (const auto* const expand = rewriter.sole_producer<Conv2dParams>(expanded);
      fits(expand, expanded.layer)) {
    BottleneckParams block = pair;
    block.expand = *expand;
    block.expanded = graph.info(expanded).quantization;
    if (rewriter.rewrite(id, block, with_weights(rewriter.producer(expanded).inputs),
                         {id, filtered.layer, expanded.layer}))
      return;
  }
  rewriter.rewrite(id, pair, with_weights({expanded, {}, {}}), {id, filtered.layer});
}

}  // namespace weft::inline v1::detail
