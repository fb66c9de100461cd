#pragma once

#include "weft/detail/graph/topology.hpp"

namespace weft::inline v1::detail {

WEFT_BODY std::vector<LayerId> Topology::layers(LayerKind kind) const {
  std::vector<LayerId> found;
  for (LayerId id = 0; id < id_limit(); ++id) {
    if (kinds_[id] == kind) found.push_back(id);
  }
  return found;
}

WEFT_BODY void Topology::check(Value value) const {
  const Layer& producer = layer(value.layer);
  if (value.slot >= 0 && value.slot < std::ssize(producer.outputs)) return;
  fail<GraphValidationError>(describe(producer), " has no output slot ", value.slot);
}

WEFT_BODY LayerId Topology::add(Layer layer) {
  nodes_.resize(kinds_.size() + 1);
  kinds_.emplace_back();
  assign(id_limit() - 1, std::move(layer));
  return id_limit() - 1;
}

WEFT_BODY void Topology::assign(LayerId id, Layer layer) {
  Node& node = nodes_[id];
  for (int slot = 0; slot < std::ssize(node.layer.inputs); ++slot) connect({id, slot}, {});
  for (auto slot = layer.outputs.size(); slot < node.readers.size(); ++slot) {
    while (!node.readers[slot].empty()) connect(node.readers[slot].back(), {});
  }
  const std::vector<Value> inputs = std::exchange(layer.inputs, std::vector<Value>(layer.inputs.size()));
  node.readers.resize(layer.outputs.size());
  node.positions.resize(inputs.size());
  kinds_[id] = layer.kind;
  node.layer = std::move(layer);
  for (int slot = 0; slot < std::ssize(inputs); ++slot) connect({id, slot}, inputs[slot]);
}

WEFT_BODY void Topology::erase(LayerId id) {
  assign(id, {});
  kinds_[id].reset();
}

WEFT_BODY void Topology::connect(InputSlot reader, Value value) {
  Node& node = nodes_[reader.layer];
  if (const Value old = std::exchange(node.layer.inputs[reader.slot], value)) {
    std::vector<InputSlot>& others = nodes_[old.layer].readers[old.slot];
    const std::size_t position = node.positions[reader.slot];
    others[position] = others.back();
    nodes_[others.back().layer].positions[others.back().slot] = position;
    others.pop_back();
  }
  if (!value) return;
  std::vector<InputSlot>& others = nodes_[value.layer].readers[value.slot];
  node.positions[reader.slot] = others.size();
  others.push_back(reader);
}

WEFT_BODY std::vector<LayerId> Topology::topological_order() const {
  enum class Mark : std::uint8_t { unseen, open, done };
  std::vector<Mark> marks(nodes_.size());
  std::vector<LayerId> order;
  std::vector<InputSlot> path;
  const auto enter = [&](LayerId id) {
    if (marks[id] != Mark::unseen) return;
    marks[id] = Mark::open;
    path.push_back({id, 0});
  };
  for (LayerId start = 0; start < id_limit(); ++start) {
    if (contains(start)) enter(start);
    while (!path.empty()) {
      const auto [id, slot] = path.back();
      const Layer& reader = nodes_[id].layer;
      ++path.back().slot;
      if (slot == std::ssize(reader.inputs)) {
        marks[id] = Mark::done;
        order.push_back(id);
        path.pop_back();
      } else if (const Value input = reader.inputs[slot]) {
        if (marks[input.layer] == Mark::open) {
          fail<GraphValidationError>(describe(reader), ": input slot ", slot, " closes a cycle through ",
                                     describe(layer(input.layer)));
        }
        enter(input.layer);
      }
    }
  }
  return order;
}

}  // namespace weft::inline v1::detail
