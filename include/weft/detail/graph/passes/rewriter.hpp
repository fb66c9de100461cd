#pragma once

#include <algorithm>
#include <initializer_list>
#include <utility>
#include <vector>

#include "weft/detail/graph/partition.hpp"
#include "weft/detail/graph/visit.hpp"

namespace weft::inline v1::detail {

/// The edits that passes make. A pass is a function that looks at one layer and those that feed it, and may
/// change that layer in place. Its results stay the same, so layers downstream need no new inference; and
/// whatever it leaves unread is erased at once, so counts of readers stay true.
class Rewriter {
 public:
  using Pass = void (*)(Rewriter&, LayerId);

  Rewriter(Graph& graph, const Backends& backends, const CompileOptions& options)
      : graph_(graph), backends_(backends), options_(options) {}

  Graph& graph() const { return graph_; }
  const Backends& backends() const { return backends_; }
  const CompileOptions& options() const { return options_; }
  const Layer& layer(LayerId id) const { return graph_.layer(id); }

  /// Shows every operation, after those that it reads, to each pass in turn.
  void apply(std::initializer_list<Pass> passes) {
    for (const LayerId id : graph_.topological_order()) {
      for (const Pass pass : passes) {
        if (graph_.contains(id) && layer(id).operation) pass(*this, id);
      }
    }
  }

  const Layer& producer(Value value) const { return layer(value.layer); }
  bool is_constant(Value value) const { return value && producer(value).kind == LayerKind::constant; }
  bool has_one_reader(Value value) const { return graph_.readers(value).size() == 1; }

  /// The parameters of the layer that gives a value, if it is that operator and nothing else reads the value.
  template <class Params>
  const Params* sole_producer(Value value) const {
    return has_one_reader(value) ? producer(value).get_if<Params>() : nullptr;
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
      if (!graph_.contains(id) || !is_unread(id)) continue;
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
  bool is_unread(LayerId id) const {
    for (int slot = 0; slot < std::ssize(layer(id).outputs); ++slot) {
      if (!graph_.readers({id, slot}).empty()) return false;
    }
    return layer(id).kind == LayerKind::operation || layer(id).kind == LayerKind::constant;
  }

  Graph& graph_;
  const Backends& backends_;
  const CompileOptions& options_;
};

}  // namespace weft::inline v1::detail
