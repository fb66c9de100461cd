#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "weft/detail/graph/layer_kernels.hpp"
#include "weft/detail/graph/partition.hpp"
#include "weft/detail/graph/spaces.hpp"

namespace weft::inline v1::detail {

/// Runs one layer once, from host tensors to host tensors. Every constant and every size is computed through
/// this.
inline std::vector<AnyTensor> evaluate(const LayerSignature& layer, std::span<const AnyConstView> inputs,
                                       Weights weights, const Backend& backend,
                                       const CompileOptions& options = {}) {
  const MemorySpace space{backend.device(), backend.allocator()};
  std::vector<AnyTensor> results(layer.outputs.begin(), layer.outputs.end());
  std::vector<std::shared_ptr<void>> device_memory;
  const auto place = [&](const AnyConstView& view) {
    if (!space.device) return Location::on_host(view.data(), view.info()).handle;
    return TensorHandle{view.info(), device_memory.emplace_back(space.allocate(view.info().bytes())).get()};
  };
  std::vector<TensorHandle> sources;
  std::vector<TensorHandle> targets;
  for (const AnyConstView& input : inputs) {
    sources.push_back(place(input));
    if (space.device)
      transfer(Location::on_host(input.data(), input.info()), {space.device.get(), sources.back()});
  }
  for (const AnyTensor& result : results) targets.push_back(place(result));

  const std::unique_ptr<LayerKernel> kernel = make_layer_kernel(layer, weights, backend, options);
  const Buffer scratch(kernel->plan(layer.inputs, layer.outputs), space.allocator);
  kernel->bind(sources, targets, scratch.data());
  kernel->run();
  for (std::size_t index = 0; space.device && index < results.size(); ++index)
    results[index] = to_host({space.device.get(), targets[index]});
  return results;
}

/// Computes a layer whose inputs are all constants, and adds its results to the graph as constants.
inline std::vector<Value> evaluate(Graph& graph, LayerId id, const Backend& backend,
                                   const CompileOptions& options = {}) {
  const Layer& layer = graph.layer(id);
  if (is_reshape(layer)) {
    const Layer& source = graph.layer(layer.inputs[0].layer);
    return {graph.constant({source.data.get(), layer.outputs[0]}, source.data, layer.name)};
  }
  std::vector<AnyConstView> inputs;
  for (int slot = 0; slot < layer.first_weight(); ++slot)
    inputs.push_back(constant_view(graph.layer(layer.inputs[slot].layer)));
  std::vector<Value> constants;
  std::vector<AnyTensor> results =
      layer.facts.is_planned()
          ? *layer.facts.values
          : evaluate(signature_of(graph, layer), inputs, weight_views(graph, layer), backend, options);
  for (AnyTensor& result : results) constants.push_back(graph.constant(std::move(result), layer.name));
  return constants;
}

}  // namespace weft::inline v1::detail
