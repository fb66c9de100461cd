#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "weft/detail/import/common/graph_builder.hpp"
#include "weft/detail/import/common/layer_count.hpp"
#include "weft/detail/import/onnx/tensor_store.hpp"
#include "weft/io/load_options.hpp"

namespace weft::inline v1::detail::onnx {

class Scope;

/// What all the graphs of one import share.
struct Import {
  const Model& model;
  const Source& source;
  const LoadOptions& options;
  /// Converts one node. The converters of control flow call it in turn.
  void (*convert_node)(Scope&, const FileNode&);
  WeightBudget budget{};
  TensorStore tensors{source, budget};
  LayerCount layers{};
  /// The random operators so far, each of which has a seed and a variable of its own.
  int generators = 0;
};

/// What a name stands for. With neither a value nor a tensor, it is an argument that a function was not
/// given.
struct Binding {
  Value value{};
  /// A constant joins the graph when it is read, and again if it has been dropped since.
  const FileTensor* tensor = nullptr;
  /// Whether the rank may differ from its example's. Converters rely on ranks, so it is checked if one reads
  /// it.
  bool has_open_rank = false;
};

/// A graph or a function that is being converted, and what stands for each of its names.
class Scope {
 public:
  /// Of the model's own graph.
  Scope(Import& import, GraphBuilder& builder)
      : import_(import), builder_(builder), opsets_(&import.model.opsets) {}

  /// Of a branch or a loop's body. If it is built in the same graph, it sees the names of `outer`.
  Scope(Scope& outer, GraphBuilder& builder)
      : import_(outer.import_),
        builder_(builder),
        opsets_(outer.opsets_),
        outer_(&builder == &outer.builder_ ? &outer : nullptr),
        call_(outer.call_),
        depth_(outer.depth_ + 1) {}

  /// Of a function that a node calls.
  Scope(Scope& caller, const FileNode& node, const FileFunction& function)
      : import_(caller.import_),
        builder_(caller.builder_),
        opsets_(&function.opsets),
        call_{&caller, &node, &function},
        depth_(caller.depth_ + 1) {}

  Import& import() const { return import_; }
  GraphBuilder& builder() const { return builder_; }
  std::int64_t opset() const { return opset_of(*opsets_); }

  void define(std::string_view name, const Binding& binding) {
    require_valid(name.empty() || bindings_.emplace(name, binding).second, "the name '", name,
                  "' is defined twice");
  }

  Binding& binding(std::string_view name) {
    const auto found = bindings_.find(name);
    if (found == bindings_.end() && outer_ != nullptr) return outer_->binding(name);
    require_valid(found != bindings_.end(), "the name '", name, "' is read before anything defines it");
    return found->second;
  }

  /// The same with its constant, if it is one, in the graph. One of 4 bits is bytes to a reader that `widens`
  /// it, and is refused to others.
  Binding& find(std::string_view name, bool widens = false) {
    Binding& found = binding(name);
    require<Unsupported>(widens || found.tensor == nullptr || !found.tensor->element.is_4bit(),
                         "the tensor '", name,
                         "' has 4 bits, expected that only where a DequantizeLinear reads it");
    if (found.tensor != nullptr && !(found.value && builder_.graph().contains(found.value.layer))) {
      const StoredTensor stored = import_.tensors.read(*found.tensor, widens);
      found.value = builder_.graph().constant(stored.view, stored.owner, std::string(name));
    }
    return found;
  }

  /// A value whose rank can be relied on, or `Value{}` for one that is left out.
  Value read(std::string_view name, bool widens = false) {
    if (name.empty()) return {};
    Binding& binding = find(name, widens);
    if (std::exchange(binding.has_open_rank, false)) builder_.assume_rank(binding.value);
    return binding.value;
  }

  /// Notes a node of ONNX's own operators, once it is converted.
  void note_producer(const FileNode& node) {
    for (const std::string_view name : node.outputs) producers_.emplace(name, &node);
  }

  /// Null unless such a node of this very scope gives the name.
  const FileNode* producer(std::string_view name) const {
    const auto found = producers_.find(name);
    return found == producers_.end() || name.empty() ? nullptr : found->second;
  }

  /// Null if the node has none of that name.
  const Attribute* attribute(const FileNode& node, std::string_view name) const {
    const Attribute* const own = find_attribute(node.attributes, name);
    if (own == nullptr || own->reference.empty()) return own;
    require_valid(call_.function != nullptr, "the attribute '", name,
                  "' is a reference outside any function");
    const Attribute* given = call_.caller->attribute(*call_.node, own->reference);
    if (given == nullptr) given = find_attribute(call_.function->attributes, own->reference);
    require<Unsupported>(given == nullptr || !given->graph, "the attribute '", name,
                         "' is a graph that is passed to a function");
    return given;
  }

  /// Converts the nodes, once the inputs are defined, and returns the outputs.
  std::vector<Binding> convert(const FileGraph& graph) {
    require<ResourceError>(depth_ <= limits().nesting,
                           "the model's subgraphs and functions are nested past the limit of ",
                           limits().nesting);
    import_.layers.add(1 + graph.nodes.size() + graph.initializers.size() + graph.inputs.size() +
                       graph.outputs.size());
    for (const FileTensor& tensor : graph.initializers) define(tensor.name, {.tensor = &tensor});
    for (const FileNode& node : graph.nodes) import_.convert_node(*this, node);
    std::vector<Binding> outputs;
    for (const FilePort& port : graph.outputs)
      require_valid(static_cast<bool>(outputs.emplace_back(find(port.name)).value), "the output '", port.name,
                    "' has no value");
    return outputs;
  }

 private:
  struct FunctionCall {
    const Scope* caller = nullptr;
    const FileNode* node = nullptr;
    const FileFunction* function = nullptr;
  };

  Import& import_;
  GraphBuilder& builder_;
  const Opsets* opsets_;
  Scope* outer_ = nullptr;
  FunctionCall call_{};
  int depth_ = 0;
  std::unordered_map<std::string_view, Binding> bindings_;
  std::unordered_map<std::string_view, const FileNode*> producers_;
};

}  // namespace weft::inline v1::detail::onnx
