#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "weft/detail/graph/layer_kernels.hpp"
#include "weft/detail/graph/passes/convolutions.hpp"
#include "weft/ops/splitter.hpp"

namespace weft::inline v1::detail {

/// Whether some values come from different float `FullyConnected` layers that differ only in their weights.
/// A filter that other layers share would be stored twice.
inline bool are_joinable(const Rewriter& rewriter, const std::vector<Value>& projections) {
  const Graph& graph = rewriter.graph();
  const Layer& first = rewriter.producer(projections[0]);
  return std::all_of(projections.begin(), projections.end(), [&](Value projection) {
    const Layer& layer = rewriter.producer(projection);
    const auto* const dense = layer.get_if<FullyConnectedParams>();
    if (!dense || std::count(projections.begin(), projections.end(), projection) > 1) return false;
    const Value filter = layer.inputs[filter_slot];
    const Shape& shape = graph.info(filter).shape;
    const int depth_axis = dense->transposed_weights ? 0 : 1;
    return *dense == *first.get_if<FullyConnectedParams>() && layer.inputs[0] == first.inputs[0] &&
           !layer.facts.is_guessed && is_float(layer.outputs[0].type) &&
           !has_computed_weights(graph, layer) && graph.info(filter).type == DataType::float32 &&
           rewriter.has_one_reader(filter) &&
           shape[depth_axis] == graph.info(first.inputs[filter_slot]).shape[depth_axis];
  });
}

/// Computes several projections of one input as one product and a Splitter. That pays where a fusion then
/// reads the parts as they lie: there are fewer launches, and fewer waits for threads. Returns whether it
/// did.
inline bool join_projections(Rewriter& rewriter, const std::vector<Value>& projections) {
  // Larger products take so long that those savings are less than the cost of copying their weights.
  constexpr Index most_weights = 1 << 19;
  if (!are_joinable(rewriter, projections)) return false;
  Graph& graph = rewriter.graph();
  const Layer& first = rewriter.producer(projections[0]);
  const FullyConnectedParams params = *first.get_if<FullyConnectedParams>();
  const Index depth = graph.info(first.inputs[filter_slot]).shape[params.transposed_weights ? 0 : 1];
  SplitterParams parts{.axis = -1};
  Index outputs = 0;
  for (const Value projection : projections) outputs += graph.info(projection).shape.back();
  if (depth * outputs > most_weights || !rewriter.budget().can_spare(depth * outputs * sizeof(float)))
    return false;
  rewriter.budget().charge(depth * outputs * sizeof(float));

  Tensor<float> filter(params.transposed_weights ? Shape{depth, outputs} : Shape{outputs, depth});
  Tensor<float> bias({outputs});
  for (Index done = 0; const Value projection : projections) {
    const std::vector<AnyConstView> weights = weight_views(graph, rewriter.producer(projection));
    float* const corner = filter.data() + (params.transposed_weights ? done : done * depth);
    copy_view(weights[0],
              TensorView<float>(corner, weights[0].shape()).with_strides(dense_strides(filter.shape())));
    if (weights[1].info().present()) std::ranges::copy(real_values(weights[1]), bias.data() + done);
    done += parts.sizes.emplace_back(static_cast<int>(graph.info(projection).shape.back()));
  }
  const Value joined = graph.add({.name = first.name}, params, first.inputs[0],
                                 graph.constant(std::move(filter)), graph.constant(std::move(bias)));
  const std::vector<Value> split = graph.add_layer(parts, {joined});
  const bool stays = rewriter.backend_of(split[0].layer) == rewriter.backend_of(projections[0].layer);
  for (std::size_t index = 0; stays && index < split.size(); ++index)
    rewriter.bypass(projections[index].layer, {split[index]});
  rewriter.erase_if_unread(split[0].layer);
  return stays;
}

}  // namespace weft::inline v1::detail
