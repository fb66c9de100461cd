#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "weft/graph/backend.hpp"
#include "weft/graph/graph.hpp"
#include "weft/profile/span.hpp"

namespace weft::inline v1::detail {

/// The row of the timing summary for a backend's own work.
inline SpanLayer span_layer(const Backend& backend) {
  return backend.device() ? SpanLayer::driver : SpanLayer::cpu;
}

inline AnyConstView constant_view(const Layer& constant) {
  if (constant.data == nullptr && constant.outputs[0].bytes() > 0) {
    fail<GraphValidationError>(describe(constant),
                               " has no data: the graph of a network cannot be compiled again");
  }
  return constant.view();
}

/// Whether some weight of a layer is known only as the network runs.
inline bool has_computed_weights(const Graph& graph, const Layer& layer) {
  const auto is_computed = [&](Value weight) {
    return weight && graph.layer(weight.layer).kind != LayerKind::constant;
  };
  return std::any_of(layer.inputs.begin() + layer.first_weight(), layer.inputs.begin() + layer.first_size(),
                     is_computed);
}

/// The weights of a layer that has no computed one.
inline std::vector<AnyConstView> weight_views(const Graph& graph, const Layer& layer) {
  std::vector<AnyConstView> weights;
  for (int slot = layer.first_weight(); slot < layer.first_size(); ++slot) {
    const Value weight = layer.inputs[slot];
    weights.push_back(weight ? constant_view(graph.layer(weight.layer)) : AnyConstView{});
  }
  return weights;
}

inline std::unique_ptr<LayerKernel> make_layer_kernel(const LayerSignature& layer, Weights weights,
                                                      const Backend& backend, const CompileOptions& options) {
  const Span span(span_layer(backend), SpanPhase::compilation, layer.operation.name());
  return backend.make_kernel(layer, weights, options);
}

}  // namespace weft::inline v1::detail
