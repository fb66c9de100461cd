#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "weft/graph/layer.hpp"

namespace weft::inline v1::detail {

/// Layers and the links between them, kept in both directions. Every edit takes constant time for each link
/// that it touches, however many readers a value has. References to layers stay valid as others are added.
class Topology {
 public:
  LayerId id_limit() const { return static_cast<LayerId>(kinds_.size()); }
  bool contains(LayerId id) const { return id >= 0 && id < id_limit() && kinds_[id].has_value(); }

  const Layer& layer(LayerId id) const {
    require<GraphValidationError>(contains(id), "the graph has no layer ", id);
    return nodes_[id].layer;
  }

  /// For changes that leave the slots as they are.
  Layer& layer(LayerId id) { return const_cast<Layer&>(std::as_const(*this).layer(id)); }

  std::vector<LayerId> layers(LayerKind kind) const {
    std::vector<LayerId> found;
    for (LayerId id = 0; id < id_limit(); ++id) {
      if (kinds_[id] == kind) found.push_back(id);
    }
    return found;
  }

  void check(Value value) const {
    const Layer& producer = layer(value.layer);
    if (value.slot >= 0 && value.slot < std::ssize(producer.outputs)) return;
    fail<GraphValidationError>(describe(producer), " has no output slot ", value.slot);
  }

  std::span<const InputSlot> readers(Value value) const {
    check(value);
    return nodes_[value.layer].readers[value.slot];
  }

  /// The layer's inputs have been checked.
  LayerId add(Layer layer) {
    nodes_.resize(kinds_.size() + 1);
    kinds_.emplace_back();
    assign(id_limit() - 1, std::move(layer));
    return id_limit() - 1;
  }

  /// Puts a layer in the place of another. Readers of outputs that it lacks become unconnected.
  void assign(LayerId id, Layer layer) {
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

  void erase(LayerId id) {
    assign(id, {});
    kinds_[id].reset();
  }

  void connect(InputSlot reader, Value value) {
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

  /// A depth-first search from each layer in turn, on a stack of its own since graphs are deep.
  std::vector<LayerId> topological_order() const {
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

 private:
  struct Node {
    Layer layer;
    /// For each output slot.
    std::vector<std::vector<InputSlot>> readers;
    /// For each input slot, where it stands among its value's readers.
    std::vector<std::size_t> positions;
  };

  std::deque<Node> nodes_;
  /// Empty for an erased layer. They lie apart from the nodes, to be quick to search.
  std::vector<std::optional<LayerKind>> kinds_;
};

}  // namespace weft::inline v1::detail
