#pragma once

#include <algorithm>
#include <memory>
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
    for (int slot = behind[*id] ? 0 : layer.first_weight(); slot < std::ssize(layer.inputs); ++slot) {
      if (layer.inputs[slot]) behind[layer.inputs[slot].layer] = true;
    }
  }
  return behind;
}

/// A Fill or a Tile may make far more than it reads, and is then better run each time than stored.
inline bool is_worth_storing(const Graph& graph, const Layer& layer) {
  constexpr Index free_elements = 1 << 16;
  Index budget = free_elements;
  for (const Value input : layer.inputs) budget += graph.info(input).shape.size();
  for (const TensorInfo& output : layer.outputs) budget -= output.shape.size();
  return budget >= 0;
}

inline void precompute_layer(Rewriter& rewriter, LayerId id, const Backends& backends) {
  Graph& graph = rewriter.graph();
  const Layer& layer = graph.layer(id);
  const int backend = is_reshape(layer) ? 0 : preferred_backend(backends, signature_of(graph, layer));
  if (backend == no_backend) return;
  const std::vector<Value> constants = evaluate(graph, id, *backends[backend], rewriter.options());
  rewriter.bypass(id, constants);
  for (const Value constant : constants) rewriter.erase_if_unread(constant.layer);
}

/// Replaces operations on constants by their results. Weights must be constants, so those behind a weight are
/// folded even with optimisation off.
inline void precompute_constants(Rewriter& rewriter) {
  const Graph& graph = rewriter.graph();
  const Backends backends = precomputing_backends(rewriter.backends());
  const std::vector<LayerId> order = graph.topological_order();
  const std::vector<bool> needed = layers_behind_weights(graph, order);
  for (const LayerId id : order) {
    if (!graph.contains(id) || !graph.layer(id).operation) continue;
    const Layer& layer = graph.layer(id);
    const bool known = std::all_of(layer.inputs.begin(), layer.inputs.end(),
                                   [&](Value input) { return !input || rewriter.is_constant(input); });
    const bool wanted =
        rewriter.options().optimize && !layer.get_if<CustomParams>() && is_worth_storing(graph, layer);
    if (known && (needed[id] || wanted)) precompute_layer(rewriter, id, backends);
  }
}

}  // namespace weft::inline v1::detail
