#pragma once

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

inline std::unique_ptr<LayerKernel> make_layer_kernel(const Graph& graph, const Layer& layer,
                                                      const Backend& backend, const CompileOptions& options) {
  std::vector<AnyConstView> weights;
  for (int slot = layer.first_weight(); slot < std::ssize(layer.inputs); ++slot) {
    const Value weight = layer.inputs[slot];
    if (weight && graph.layer(weight.layer).kind != LayerKind::constant) {
      fail<GraphValidationError>(describe(layer), ": input slot ", slot, " is ",
                                 describe(graph.layer(weight.layer)), ", expected a constant for a weight");
    }
    weights.push_back(weight ? constant_view(graph.layer(weight.layer)) : AnyConstView{});
  }
  const Span span(span_layer(backend), SpanPhase::compilation, layer.type_name());
  return backend.make_kernel(signature_of(graph, layer), weights, options);
}

}  // namespace weft::inline v1::detail
