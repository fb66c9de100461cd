#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "weft/detail/graph/control_flow.hpp"
#include "weft/graph/graph.hpp"

namespace weft::inline v1::detail {

/// Passes must not change which input shapes a network accepts, but a layer that they drop takes its demands
/// with it. So a network keeps its graph as it was given, without the weights, and asks that about shapes in
/// doubt.
class AcceptanceCheck {
 public:
  explicit AcceptanceCheck(Graph graph) : graph_(std::move(graph)) {
    GraphAccess::forget_observers(graph_);
    for (const LayerId id : graph_.layers(LayerKind::constant))
      keep_only_if_size(GraphAccess::layer(graph_, id), id);
    for (const LayerId id : graph_.layers(LayerKind::operation))
      forget_subgraphs(GraphAccess::layer(graph_, id));
    for (const LayerId id : graph_.layers(LayerKind::input)) GraphAccess::layer(graph_, id).free_axes.clear();
  }

  /// Says that a pass has dropped a demand on the extents themselves, such as that a block size divides one.
  void doubt_all_shapes() { doubts_all_ = true; }

  /// Raises the error that the graph would have raised.
  void check(const std::vector<Port>& inputs, const std::vector<Port>& examples) const {
    const auto is_ordinary = [](const Port& input, const Port& example) {
      return input.info.shape.rank() == example.info.shape.rank() && input.info.shape.size() > 0;
    };
    const auto is_same = [](const Port& input, const Port& example) {
      return input.info.shape == example.info.shape;
    };
    if (std::equal(inputs.begin(), inputs.end(), examples.begin(), is_same)) return;
    if (!doubts_all_ && std::equal(inputs.begin(), inputs.end(), examples.begin(), is_ordinary)) return;
    Graph resized = graph_;
    for (std::size_t position = 0; const LayerId id : resized.layers(LayerKind::input))
      GraphAccess::layer(resized, id).outputs[0].shape = inputs[position++].info.shape;
    resized.validate();
  }

 private:
  void keep_only_if_size(Layer& constant, LayerId id) const {
    const auto takes_sizes = [&](InputSlot reader) {
      const Layer& layer = graph_.layer(reader.layer);
      return layer.facts.is_planned() || reader.slot >= layer.first_size();
    };
    const std::span<const InputSlot> readers = graph_.readers({id});
    if (constant.data == nullptr || constant.outputs[0].shape.size() > longest_sizes ||
        std::none_of(readers.begin(), readers.end(), takes_sizes))
      return constant.data.reset();
    const auto copy = std::make_shared<const AnyTensor>(constant.view());
    constant.data = {copy, copy->data()};
  }

  Graph graph_;
  bool doubts_all_ = false;
};

}  // namespace weft::inline v1::detail
