#pragma once

#include <memory>
#include <vector>

#include "weft/detail/graph/layer_kernels.hpp"
#include "weft/detail/graph/partition.hpp"
#include "weft/detail/graph/spaces.hpp"

namespace weft::inline v1::detail {

/// Runs one layer whose inputs are all constants, and adds its results to the graph as constants. Importers
/// and passes both compute constants through this.
inline std::vector<Value> evaluate(Graph& graph, LayerId id, const Backend& backend,
                                   const CompileOptions& options = {}) {
  const Layer& layer = graph.layer(id);
  if (is_reshape(layer)) {
    const Layer& source = graph.layer(layer.inputs[0].layer);
    return {graph.constant({source.data.get(), layer.outputs[0]}, source.data, layer.name)};
  }

  const MemorySpace space{backend.device(), backend.allocator()};
  std::vector<std::shared_ptr<void>> memory;
  const auto allocate = [&](Infos infos) {
    std::vector<TensorHandle> handles;
    for (const TensorInfo& info : infos)
      handles.push_back({info, memory.emplace_back(space.allocate(info.bytes())).get()});
    return handles;
  };
  const LayerSignature signature = signature_of(graph, layer);
  const std::vector<TensorHandle> inputs = allocate(signature.inputs);
  const std::vector<TensorHandle> outputs = allocate(signature.outputs);
  for (int slot = 0; const TensorHandle& input : inputs) {
    const AnyConstView constant = constant_view(graph.layer(layer.inputs[slot++].layer));
    transfer(Location::on_host(constant.data(), constant.info()), {space.device.get(), input});
  }
  const std::unique_ptr<LayerKernel> kernel = make_layer_kernel(graph, layer, backend, options);
  const Buffer scratch(kernel->plan(signature.inputs, signature.outputs), space.allocator);
  kernel->bind(inputs, outputs, scratch.data());
  kernel->run();
  std::vector<Value> results;
  for (const TensorHandle& output : outputs)
    results.push_back(graph.constant(to_host({space.device.get(), output}), layer.name));
  return results;
}

}  // namespace weft::inline v1::detail
