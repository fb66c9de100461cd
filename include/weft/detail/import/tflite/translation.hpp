#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "weft/detail/graph/arithmetic.hpp"
#include "weft/detail/import/tflite/model.hpp"
#include "weft/detail/import/tflite/sparse.hpp"
#include "weft/graph/graph.hpp"

namespace weft::inline v1::detail::tflite {

/// A graph that is being built from a model, and the value that stands for each of the model's tensors.
class Translation {
 public:
  /// `owner` keeps the model's bytes alive for the constants, which point into them.
  Translation(const Model& model, std::shared_ptr<const void> owner)
      : model_(model), owner_(std::move(owner)), values_(model.tensor_count()) {
    std::set<std::string> names;
    for (const std::int32_t index : model.inputs()) {
      FileTensor tensor = model.tensor(index);
      define(index, graph_.input(claim_name(names, tensor.name), tensor.info), tensor);
    }
  }

  const Model& model() const { return model_; }
  Graph& graph() { return graph_; }

  /// A constant joins the graph when it is first read.
  Value value(std::int32_t index) {
    if (!values_[index]) values_[index] = constant(index);
    return values_[index];
  }

  /// Null unless a tensor that has a value has a zero point for each channel.
  const ChannelCoding* channel_coding(std::int32_t index) const {
    const auto found = codings_.find(index);
    return found == codings_.end() ? nullptr : &found->second;
  }

  void define(std::int32_t index, Value value, const FileTensor& tensor) {
    require_valid(!values_[index], "tensor ", index, " is written twice");
    values_[index] = value;
    if (tensor.coding) codings_[index] = *tensor.coding;
  }

  /// A variable joins the graph when it is first read, as [batch, `size`]. Any other tensor is just a value.
  Value state(std::int32_t index, Index size, BatchAxis batch) {
    FileTensor tensor = model_.tensor(index);
    if (values_[index] || !tensor.is_variable) return value(index);
    require<Unsupported>(!tensor.coding, "tensor ", index,
                         " is a variable with a zero point for each channel");
    tensor.info.shape = {1, size};
    values_[index] = graph_.variable(claim_name(variable_names_, tensor.name), std::move(tensor.info), batch);
    return variables_[index] = values_[index];
  }

  /// Later operators, and the next run, find this value in a variable.
  void update_state(std::int32_t index, Value value) {
    if (variables_.contains(index)) values_[index] = value;
  }

  /// Whether a value follows from constants alone, and so can serve as weights.
  bool is_fixed(Value value) const {
    return !value || graph_.layer(value.layer).kind == LayerKind::constant ||
           fixed_operations_.contains(value.layer);
  }

  std::vector<Value> add(Operation operation, std::vector<Value> inputs, std::string name,
                         std::vector<OutputType> types) {
    const bool fixed =
        std::all_of(inputs.begin(), inputs.end(), [&](Value input) { return is_fixed(input); });
    std::vector<Value> outputs =
        graph_.add_layer(std::move(operation), std::move(inputs), std::move(name), std::move(types));
    const LayerId id = outputs.front().layer;
    if (!fixed) return outputs;
    if (is_shape_arithmetic(graph_, graph_.layer(id))) {
      outputs = evaluate(graph_, id, arithmetic_backend());
      graph_.erase(id);
    } else {
      fixed_operations_.insert(id);
    }
    return outputs;
  }

  /// Adds the outputs, and drops the constants that became parameters.
  Graph finish() && {
    require_valid(!model_.outputs().empty(), "it has no outputs");
    std::set<std::string> names;
    for (const std::int32_t index : model_.outputs()) {
      graph_.output(claim_name(names, model_.tensor(index).name), value(index));
    }
    for (const auto& [index, variable] : variables_) graph_.assign(variable, values_[index]);
    for (const LayerId id : graph_.layers(LayerKind::constant)) {
      if (graph_.readers({id}).empty()) graph_.erase(id);
    }
    return std::move(graph_);
  }

 private:
  /// A file's names may be empty or repeat, and those of a graph's ports may not.
  static std::string claim_name(std::set<std::string>& taken, std::string name) {
    while (name.empty() || !taken.insert(name).second) name += text('#', taken.size());
    return name;
  }

  Value constant(std::int32_t index) {
    FileTensor tensor = model_.tensor(index);
    require<Unsupported>(!tensor.is_variable, "tensor ", index,
                         " is a variable, expected those only as the state of an LSTM");
    const auto is_bit = [](std::byte stored) { return stored <= std::byte{1}; };
    require_valid(
        tensor.info.type != DataType::boolean || std::all_of(tensor.data.begin(), tensor.data.end(), is_bit),
        "tensor ", index, " has a boolean that is neither 0 nor 1");
    if (tensor.coding) codings_[index] = *tensor.coding;
    if (tensor.sparsity) return graph_.constant(Densifier(tensor).result(), tensor.name);
    require_valid(tensor.data.size() == tensor.info.bytes(), "tensor ", index,
                  " is read before anything writes it");
    return graph_.constant(AnyConstView(tensor.data.data(), tensor.info), owner_, std::move(tensor.name));
  }

  const Model& model_;
  std::shared_ptr<const void> owner_;
  Graph graph_;
  std::vector<Value> values_;
  std::map<std::int32_t, Value> variables_;
  std::map<std::int32_t, ChannelCoding> codings_;
  std::set<std::string> variable_names_;
  std::set<LayerId> fixed_operations_;
};

}  // namespace weft::inline v1::detail::tflite
