#pragma once

#include <memory>
#include <vector>

#include "weft/graph/runtime/packing.hpp"

namespace weft::inline v1::detail {

/// Runs one layer whose inputs are all constants.
inline std::vector<AnyTensor> evaluate(const Graph& graph, const Layer& layer, const Backend& backend,
                                       const CompileOptions& options) {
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
  std::vector<AnyTensor> results;
  for (const TensorHandle& output : outputs) results.push_back(to_host({space.device.get(), output}));
  return results;
}

}  // namespace weft::inline v1::detail
