#pragma once

#include <algorithm>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#include "weft/detail/graph/evaluate.hpp"
#include "weft/detail/graph/passes/rewriter.hpp"
#include "weft/graph/backends/reference.hpp"
#include "weft/ops/convert_fp16_to_fp32.hpp"
#include "weft/ops/convert_fp32_to_fp16.hpp"
#include "weft/ops/dequantize.hpp"
#include "weft/ops/reference.hpp"
#include "weft/ops/transpose.hpp"

namespace weft::inline v1::detail {

/// The backends that may compute a constant, the cheapest first: the user's on the host, then the plain loops
/// of the operators that usually prepare weights, and only then the user's devices.
inline Backends precomputing_backends(const Backends& backends) {
  Registry<Reference> loops;
  loops.add<DequantizeParams>()
      .add<ConvertFp16ToFp32Params>()
      .add<ConvertFp32ToFp16Params>()
      .add<TransposeParams>();
  Backends ordered = backends;
  const auto devices = std::stable_partition(
      ordered.begin(), ordered.end(), [](const auto& backend) { return backend->device() == nullptr; });
  ordered.insert(devices, backend(Reference{}, std::move(loops)));
  return ordered;
}

/// By id, whether some weight is computed from the layer.
inline std::vector<bool> layers_behind_weights(const Graph& graph, const std::vector<LayerId>& order) {
  std::vector<bool> behind(graph.id_limit());
  for (auto id = order.rbegin(); id != order.rend(); ++id) {
    const Layer& layer = graph.layer(*id);
    const int end = behind[*id] ? static_cast<int>(layer.inputs.size()) : layer.first_size();
    for (int slot = behind[*id] ? 0 : layer.first_weight(); slot < end; ++slot) {
      if (layer.inputs[slot]) behind[layer.inputs[slot].layer] = true;
    }
  }
  return behind;
}

inline std::uint64_t output_bytes(const Layer& layer) {
  std::uint64_t bytes = 0;
  for (const TensorInfo& output : layer.outputs) bytes += is_reshape(layer) ? 0 : output.bytes();
  return bytes;
}

/// A Fill, a Tile or a Concat of one tensor with itself may make far more than it reads, and is then better
/// run each time than stored.
inline bool is_worth_storing(const Rewriter& rewriter, const Layer& layer) {
  constexpr Index free_elements = 1 << 16;
  Index spare = free_elements;
  std::set<LayerId> counted;
  for (const Value input : layer.inputs) {
    if (counted.insert(input.layer).second) spare += rewriter.graph().info(input).shape.size();
  }
  for (const TensorInfo& output : layer.outputs) spare -= output.shape.size();
  return spare >= 0 && rewriter.budget().can_spare(output_bytes(layer));
}

inline void precompute_layer(Rewriter& rewriter, LayerId id, const Backends& backends) {
  Graph& graph = rewriter.graph();
  const Layer& layer = graph.layer(id);
  const int backend =
      is_reshape(layer) || is_hosted(layer) ? 0 : preferred_backend(backends, signature_of(graph, layer));
  if (backend == no_backend) return;
  rewriter.budget().charge(output_bytes(layer));
  const std::vector<Value> constants = evaluate(graph, id, *backends[backend], rewriter.options());
  rewriter.bypass(id, constants);
  for (const Value constant : constants) rewriter.erase_if_unread(constant.layer);
}

/// Replaces operations on constants by their results. Weights must be constants, so those behind a weight are
/// computed even with optimisation off. Layers for which `waits` holds are left for a later call.
inline void precompute_constants(Rewriter& rewriter, bool (*waits)(const Graph&, const Layer&) = nullptr) {
  Graph& graph = rewriter.graph();
  const Backends backends = precomputing_backends(rewriter.backends());
  const std::vector<LayerId> order = graph.topological_order();
  const std::vector<bool> needed = layers_behind_weights(graph, order);
  for (const LayerId id : order) {
    if (!graph.contains(id) || !graph.layer(id).operation) continue;
    const Layer& layer = graph.layer(id);
    const bool known = std::all_of(layer.inputs.begin(), layer.inputs.end(),
                                   [&](Value input) { return !input || rewriter.is_constant(input); });
    if (!known || control_of(layer) != nullptr || (waits != nullptr && waits(graph, layer))) continue;
    // Sizes that were data may have become constants, and the layer's shapes then follow from them.
    if (layer.facts.is_free) graph.replace(id, *layer.operation, layer.inputs, layer.declared);
    const bool wanted =
        rewriter.options().optimize && !layer.get_if<CustomParams>() && is_worth_storing(rewriter, layer);
    if (needed[id] || wanted) precompute_layer(rewriter, id, backends);
  }
}

}  // namespace weft::inline v1::detail
