#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "weft/detail/graph/layer_kernels.hpp"
#include "weft/detail/graph/passes/rewriter.hpp"

namespace weft::inline v1::detail {

/// By id, the first layer that is known to give the same: an equal small constant, or else the layer itself.
/// Exporters write a number anew for each layer that reads it.
inline std::vector<LayerId> first_equal_constants(const Graph& graph) {
  constexpr std::size_t most_bytes = 256;
  std::vector<LayerId> firsts(graph.id_limit());
  std::map<std::string, LayerId> by_content;
  for (LayerId id = 0; id < graph.id_limit(); ++id) {
    firsts[id] = id;
    if (!graph.contains(id) || graph.layer(id).kind != LayerKind::constant) continue;
    const TensorInfo& info = graph.info({id});
    if (info.bytes() == 0 || info.bytes() > most_bytes) continue;
    std::string content(static_cast<const char*>(constant_view(graph.layer(id)).data()), info.bytes());
    content += {static_cast<char>(info.type), static_cast<char>(info.shape.rank())};
    const LayerId first = by_content.try_emplace(std::move(content), id).first->second;
    if (graph.info({first}) == info) firsts[id] = first;
  }
  return firsts;
}

/// Computes only once what several layers compute alike from the same inputs. Operators take part if their
/// parameters can be compared.
inline void merge_identical_layers(Rewriter& rewriter) {
  constexpr std::size_t most_compared = 64;
  const Graph& graph = rewriter.graph();
  const std::vector<LayerId> firsts = first_equal_constants(graph);
  std::map<std::vector<std::pair<LayerId, int>>, std::vector<LayerId>> by_inputs;
  for (const LayerId id : graph.topological_order()) {
    if (!graph.contains(id) || !graph.layer(id).operation || graph.layer(id).is_sized()) continue;
    const Layer& layer = graph.layer(id);
    std::vector<std::pair<LayerId, int>> inputs;
    for (const Value input : layer.inputs) inputs.emplace_back(input ? firsts[input.layer] : -1, input.slot);

    const Validator ours(*layer.operation);
    std::vector<LayerId>& earlier = by_inputs[inputs];
    const auto twin = std::find_if(earlier.begin(), earlier.end(), [&](LayerId other) {
      if (!graph.contains(other) || graph.layer(other).outputs != layer.outputs) return false;
      const Validator theirs(*graph.layer(other).operation);
      return ours.rules().tag == theirs.rules().tag && ours.rules().are_equal(ours.params(), theirs.params());
    });
    if (twin != earlier.end()) {
      std::vector<Value> outputs;
      for (int slot = 0; slot < std::ssize(layer.outputs); ++slot) outputs.push_back({*twin, slot});
      rewriter.bypass(id, outputs);
    } else if (earlier.size() < most_compared) {
      earlier.push_back(id);
    }
  }
}

}  // namespace weft::inline v1::detail
