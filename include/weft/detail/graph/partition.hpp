#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "weft/detail/graph/control_flow.hpp"
#include "weft/graph/backend.hpp"
#include "weft/graph/graph.hpp"
#include "weft/ops/reshape.hpp"

namespace weft::inline v1::detail {

inline constexpr int no_backend = -1;

/// The position of the first backend that supports a layer, or `no_backend`.
inline int preferred_backend(const Backends& backends, const LayerSignature& layer) {
  for (int position = 0; position < std::ssize(backends); ++position) {
    if (backends[position]->supports(layer)) return position;
  }
  return no_backend;
}

/// A Reshape needs no kernel, so any backend can have it.
inline bool is_reshape(const Layer& layer) {
  return layer.operation && layer.operation->get_if<ReshapeParams>() != nullptr;
}

/// Whether the host works a layer out, or runs its subgraphs, so that no backend has a kernel for it.
inline bool is_hosted(const Layer& layer) { return layer.facts.is_planned() || control_of(layer) != nullptr; }

/// Raises one error for all the layers that no backend supports, with each backend's reasons.
[[noreturn]] inline void fail_unsupported(const Graph& graph, const Backends& backends,
                                          const std::vector<LayerId>& refused) {
  constexpr std::size_t most_listed = 16;
  std::string listing;
  for (const LayerId id : std::span(refused).first(std::min(refused.size(), most_listed))) {
    listing += text("\n  ", describe(graph.layer(id)));
    for (const auto& backend : backends) {
      listing +=
          text("; ", backend->name(), ": ", backend->supports(signature_of(graph, graph.layer(id))).reason);
    }
  }
  fail<Unsupported>("no backend supports ", refused.size(),
                    refused.size() == 1 ? " layer:" : " layers:", listing,
                    refused.size() > most_listed ? "\n  ..." : "");
}

/// Gives each operation that runs the first backend that supports it. A Reshape stays with the layer that it
/// reads, or else goes with one that reads it, so that it never causes a copy.
inline std::vector<int> partition(const Graph& graph, const std::vector<LayerId>& order,
                                  const std::vector<bool>& is_ghost, const Backends& backends) {
  std::vector<int> backend_of(graph.id_limit(), no_backend);
  std::vector<LayerId> refused;
  for (const LayerId id : order) {
    const Layer& layer = graph.layer(id);
    if (is_ghost[id] || is_hosted(layer)) continue;
    if (is_reshape(layer)) {
      backend_of[id] = backend_of[layer.inputs[0].layer];
    } else if (layer.operation) {
      backend_of[id] = preferred_backend(backends, signature_of(graph, layer));
      if (backend_of[id] == no_backend) refused.push_back(id);
    }
  }
  if (!refused.empty()) fail_unsupported(graph, backends, refused);
  for (auto id = order.rbegin(); id != order.rend(); ++id) {
    const Layer& layer = graph.layer(*id);
    if (!is_reshape(layer) || backend_of[*id] != no_backend || is_ghost[*id] || is_hosted(layer)) continue;
    const auto readers = graph.readers({*id});
    backend_of[*id] = readers.empty() ? 0 : std::max(backend_of[readers[0].layer], 0);
  }
  return backend_of;
}

}  // namespace weft::inline v1::detail
