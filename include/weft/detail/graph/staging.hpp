#pragma once

// What a graph needs of each of its layers, and when.

#include <algorithm>
#include <vector>

#include "weft/detail/graph/control_flow.hpp"
#include "weft/detail/graph/shape_operator.hpp"
#include "weft/graph/graph.hpp"

namespace weft::inline v1::detail {

/// Whether a layer needs the elements of what one of its slots reads, and not just the shape.
inline bool reads_elements(const Layer& layer, int slot) {
  if (layer.kind == LayerKind::variable) return false;
  return slot >= layer.first_size() || !layer.operation || layer.operation->get_if<ShapeParams>() == nullptr;
}

/// By id, whether a layer is a ghost: an operation whose outputs are read only for their shapes. It is
/// inferred and never run, which lets a fusion swallow a tensor whose shape something else still asks for.
inline std::vector<bool> find_ghosts(const Graph& graph, const std::vector<LayerId>& order) {
  std::vector<bool> is_ghost(graph.id_limit());
  std::vector<bool> is_read(graph.id_limit());
  std::vector<bool> is_needed(graph.id_limit());
  for (auto id = order.rbegin(); id != order.rend(); ++id) {
    const Layer& layer = graph.layer(*id);
    is_ghost[*id] = layer.operation && is_read[*id] && !is_needed[*id] && control_of(layer) == nullptr;
    for (int slot = 0; slot < std::ssize(layer.inputs); ++slot) {
      if (!layer.inputs[slot]) continue;
      const LayerId source = layer.inputs[slot].layer;
      is_read[source] = true;
      if (is_ghost[*id] ? slot >= layer.first_size() : reads_elements(layer, slot)) is_needed[source] = true;
    }
  }
  return is_ghost;
}

/// Whether a value's elements exist before the stage that gives it has run.
inline bool is_known_when_planned(const Layer& producer) {
  return producer.kind == LayerKind::constant || producer.facts.is_planned();
}

/// By id, the first stage in which each layer can be planned.
inline std::vector<int> find_stages(const Graph& graph, const std::vector<LayerId>& order) {
  std::vector<int> stages(graph.id_limit());
  for (const LayerId id : order) {
    const Layer& layer = graph.layer(id);
    for (int slot = 0; slot < std::ssize(layer.inputs); ++slot) {
      const Value input = layer.inputs[slot];
      if (!input) continue;
      const Layer& producer = graph.layer(input.layer);
      const bool waits =
          control_of(producer) != nullptr || (slot >= layer.first_size() && !is_known_when_planned(producer));
      stages[id] = std::max(stages[id], stages[input.layer] + (waits ? 1 : 0));
    }
  }
  return stages;
}

}  // namespace weft::inline v1::detail
