#pragma once

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "weft/detail/graph/partition.hpp"
#include "weft/detail/graph/staging.hpp"
#include "weft/detail/graph/visit.hpp"
#include "weft/detail/operator/packing_scope.hpp"

namespace weft::inline v1::detail {

/// The edits that passes make. A pass is a function that looks at one layer and those that feed it, and may
/// change that layer in place. Its results stay the same, so layers downstream need no new inference; and
/// whatever it leaves unread is erased at once, so counts of readers stay true.
class Rewriter {
 public:
  using Pass = void (*)(Rewriter&, LayerId);

  Rewriter(Graph& graph, const Backends& backends, const CompileOptions& options, WeightBudget& budget)
      : graph_(graph), backends_(backends), options_(options), budget_(budget) {}

  Graph& graph() const { return graph_; }
  const Backends& backends() const { return backends_; }
  const CompileOptions& options() const { return options_; }
  WeightBudget& budget() const { return budget_; }

  /// Says that a layer has gone whose demands on shapes no other makes. See `AcceptanceCheck`.
  void drop_demands() { dropped_demands_ = true; }
  bool has_dropped_demands() const { return dropped_demands_; }

  const Layer& layer(LayerId id) const { return graph_.layer(id); }

  /// Shows every operation that has a kernel, after those that it reads, to each pass in turn.
  void apply(std::initializer_list<Pass> passes) {
    const std::vector<LayerId> order = graph_.topological_order();
    is_ghost_ = find_ghosts(graph_, order);
    for (const LayerId id : order) {
      for (const Pass pass : passes) {
        if (graph_.contains(id) && layer(id).operation && !is_ghost(id) && !is_hosted(layer(id)))
          pass(*this, id);
      }
    }
  }

  const Layer& producer(Value value) const { return layer(value.layer); }
  bool is_constant(Value value) const { return value && producer(value).kind == LayerKind::constant; }

  /// Layers that only ask for the shape do not count. The value's own layer stays for them, as a ghost.
  bool has_one_reader(Value value) const {
    return !is_hosted(producer(value)) && element_readers(value, 2) == 1;
  }

  /// The parameters of the layer that gives a value, if it is that operator and nothing else reads the value.
  template <class Params>
  const Params* sole_producer(Value value) const {
    return has_one_reader(value) ? producer(value).get_if<Params>() : nullptr;
  }

  /// Whether no other layers than these read a value's elements.
  bool is_read_only_by(Value value, std::span<const LayerId> layers) const {
    return std::ranges::all_of(graph_.readers(value), [&](InputSlot reader) {
      return !is_element_reader(reader) || std::ranges::count(layers, reader.layer) > 0;
    });
  }

  /// The layer that reads a value's elements, if it has just one reader.
  std::optional<LayerId> sole_reader(Value value) const {
    for (const InputSlot reader : graph_.readers(value)) {
      if (is_element_reader(reader))
        return has_one_reader(value) ? std::optional(reader.layer) : std::nullopt;
    }
    return std::nullopt;
  }

  int backend_of(LayerId id) const { return preferred_backend(backends_, signature_of(graph_, layer(id))); }

  /// Whether a layer would go to the backend that has all the `anchors`.
  bool stays_with(const LayerSignature& candidate, const std::vector<LayerId>& anchors) const {
    const auto types = Validator(candidate.operation).rules().types;
    if (std::find(types.begin(), types.end(), candidate.type()) == types.end()) return false;
    const int backend = preferred_backend(backends_, candidate);
    return backend != no_backend &&
           std::all_of(anchors.begin(), anchors.end(), [&](LayerId id) { return backend_of(id) == backend; });
  }

  /// Computes a layer's outputs in another way, unless that would move the work of the `anchors` to another
  /// backend. Returns whether it did; if so, references into the old layers are dead.
  bool rewrite(LayerId id, const Operation& operation, const std::vector<Value>& inputs,
               const std::vector<LayerId>& anchors) {
    const Layer candidate{
        .name = layer(id).name, .operation = operation, .inputs = inputs, .outputs = layer(id).outputs};
    if (!stays_with(signature_of(graph_, candidate), anchors)) return false;
    const std::vector<Value> old_inputs = layer(id).inputs;
    graph_.replace(id, operation, inputs, types_of(candidate.outputs));
    for (const Value input : old_inputs) erase_if_unread(input.layer);
    return true;
  }

  /// Hands the readers of a layer's outputs other values that are the same.
  void bypass(LayerId id, const std::vector<Value>& values) {
    for (int slot = 0; slot < std::ssize(values); ++slot) graph_.replace_uses({id, slot}, values[slot]);
    erase_if_unread(id);
  }

  /// Erases an operation or a constant that nothing reads, and then those that only it read.
  void erase_if_unread(LayerId first) {
    for (std::vector<LayerId> pending{first}; !pending.empty();) {
      const LayerId id = pending.back();
      pending.pop_back();
      if (!graph_.contains(id)) continue;
      if (!is_unread(id)) {
        if (becomes_ghost(id))
          for (const Value input : layer(id).inputs) pending.push_back(input.layer);
        continue;
      }
      for (const Value input : layer(id).inputs) pending.push_back(input.layer);
      graph_.erase(id);
    }
  }

  static std::vector<OutputType> types_of(Infos outputs) {
    std::vector<OutputType> types;
    for (const TensorInfo& output : outputs) types.push_back({output.type, output.quantization});
    return types;
  }

 private:
  bool is_ghost(LayerId id) const { return id < std::ssize(is_ghost_) && is_ghost_[id]; }

  bool is_element_reader(InputSlot reader) const {
    const Layer& reading = layer(reader.layer);
    return is_ghost(reader.layer) ? reader.slot >= reading.first_size()
                                  : reads_elements(reading, reader.slot);
  }

  /// Stops counting at `enough`.
  int element_readers(Value value, int enough) const {
    int count = 0;
    for (const InputSlot reader : graph_.readers(value)) {
      if (is_element_reader(reader) && ++count == enough) break;
    }
    return count;
  }

  bool becomes_ghost(LayerId id) {
    if (is_ghost(id) || !layer(id).operation || control_of(layer(id)) != nullptr || is_check(id))
      return false;
    for (int slot = 0; slot < std::ssize(layer(id).outputs); ++slot) {
      if (element_readers({id, slot}, 1) > 0) return false;
    }
    is_ghost_.resize(graph_.id_limit());
    is_ghost_[id] = true;
    return true;
  }

  bool is_check(LayerId id) const {
    const auto* const shape = layer(id).operation ? layer(id).operation->get_if<ShapeParams>() : nullptr;
    return shape != nullptr && shape->is_check;
  }

  bool is_unread(LayerId id) const {
    if (is_check(id)) return false;
    for (int slot = 0; slot < std::ssize(layer(id).outputs); ++slot) {
      if (!graph_.readers({id, slot}).empty()) return false;
    }
    return layer(id).kind == LayerKind::operation || layer(id).kind == LayerKind::constant;
  }

  Graph& graph_;
  const Backends& backends_;
  const CompileOptions& options_;
  WeightBudget& budget_;
  std::vector<bool> is_ghost_;
  bool dropped_demands_ = false;
};

}  // namespace weft::inline v1::detail
