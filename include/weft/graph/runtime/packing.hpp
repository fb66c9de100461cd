#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "weft/graph/runtime/program.hpp"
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

/// Copies the constants that steps read, and makes the kernels, which pack the others. Each constant is let
/// go after its last use, so the weights are never all held twice.
inline void pack_constants(Program& program) {
  Graph& graph = program.graph;
  for (ProgramTensor& tensor : program.tensors) {
    if (tensor.role != ProgramTensor::Role::constant) continue;
    const AnyConstView data = constant_view(graph.layer(tensor.value.layer));
    const MemorySpace& space = program.spaces[tensor.space];
    tensor.memory = space.allocate(data.info().bytes());
    transfer(Location::on_host(data.data(), data.info()),
             {space.device.get(), {data.info(), tensor.memory.get()}});
  }
  std::vector<std::size_t> uses(graph.id_limit());
  for (Step& step : program.steps) {
    if (step.kind != Step::Kind::operation) continue;
    const Layer& layer = graph.layer(step.layer);
    step.kernel =
        make_layer_kernel(graph, layer, *program.backends[program.backend_of[step.layer]], program.options);
    for (const Value input : layer.inputs) {
      if (input && ++uses[input.layer] == graph.readers(input).size())
        GraphAccess::forget_data(graph, input.layer);
    }
  }
  for (const LayerId id : graph.layers(LayerKind::constant)) GraphAccess::forget_data(graph, id);
}

}  // namespace weft::inline v1::detail
