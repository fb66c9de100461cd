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

  std::vector<LayerId> layers(LayerKind kind) const;

  void check(Value value) const;

  std::span<const InputSlot> readers(Value value) const {
    check(value);
    return nodes_[value.layer].readers[value.slot];
  }

  /// The layer's inputs have been checked.
  LayerId add(Layer layer);

  /// Puts a layer in the place of another. Readers of outputs that it lacks become unconnected.
  void assign(LayerId id, Layer layer);

  void erase(LayerId id);

  void connect(InputSlot reader, Value value);

  /// A depth-first search from each layer in turn, on a stack of its own since graphs are deep.
  std::vector<LayerId> topological_order() const;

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

#if WEFT_HEADER_ONLY
#include "weft/detail/graph/topology.ipp"
#endif
