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

#include "weft/detail/import/common/block_weights.hpp"
#include "weft/detail/import/common/layer_count.hpp"
#include "weft/detail/import/common/resources.hpp"
#include "weft/detail/import/tflite/sparse.hpp"
#include "weft/detail/import/tflite/subgraph.hpp"
#include "weft/io/load_options.hpp"

namespace weft::inline v1::detail::tflite {

class Translation;

/// What all the subgraphs of one import share.
struct Import {
  const Model& model;
  /// Keeps the model's bytes alive for the constants, which point into them.
  std::shared_ptr<const void> owner;
  const LoadOptions& options;
  /// Converts each operator of a subgraph. The converters of control flow call it in turn.
  void (*convert_operators)(Translation&);
  WeightBudget budget{};
  LayerCount layers{};
};

/// A graph that subgraphs are converted into: the model's own, or that of a branch or a loop.
struct Target {
  explicit Target(Import& import) : builder(import.budget) {}

  GraphBuilder builder;
  Resources resources{};
  std::set<std::string> variable_names{};
  bool is_nested = false;
  /// An input whose batch the file fixes, if there is one. See `reshape`.
  Value batch_input{};
  /// The subgraphs that CALL_ONCE has run.
  std::set<Index> initializers{};
};

/// A tensor on its way into or out of a subgraph: a value, or else the handle of the variable of that name.
struct Argument {
  Value value{};
  std::string handle{};
};

/// A subgraph that is being converted, and what stands for each of its tensors.
class Translation {
 public:
  Translation(Import& import, Target& target, Index index, int depth = 0)
      : import_(import),
        target_(target),
        subgraph_(import.model, index),
        depth_(depth),
        values_(subgraph_.tensor_count()) {
    require<ResourceError>(depth <= limits().nesting, "the model's subgraphs are nested past the limit of ",
                           limits().nesting);
    import.layers.add(subgraph_.operators().size());
  }

  Import& import() const { return import_; }
  Target& target() const { return target_; }
  const Subgraph& subgraph() const { return subgraph_; }
  GraphBuilder& builder() const { return target_.builder; }
  Graph& graph() const { return builder().graph(); }

  /// For a subgraph that this one calls.
  Translation callee(Target& target, Index index) const { return {import_, target, index, depth_ + 1}; }

  /// Converts the operators, once the inputs are defined.
  void convert() {
    import_.convert_operators(*this);
    for (const auto& [index, variable] : variables_) graph().assign(variable, values_[index]);
  }

  /// Converts the subgraph as a function.
  std::vector<Argument> call(const std::vector<Argument>& arguments) {
    require_valid(arguments.size() == subgraph_.inputs().size(), "a subgraph has ", subgraph_.inputs().size(),
                  " inputs, expected ", arguments.size());
    for (std::size_t position = 0; const std::int32_t index : subgraph_.inputs())
      receive(index, arguments[position++]);
    convert();
    std::vector<Argument> results;
    for (const std::int32_t index : subgraph_.outputs()) results.push_back(argument(index));
    return results;
  }

  /// A constant joins the graph when it is first read.
  Value value(std::int32_t index) {
    if (!values_[index]) values_[index] = constant(index);
    return values_[index];
  }

  Argument argument(std::int32_t index) {
    if (subgraph_.is_handle(index)) {
      require_valid(handles_.contains(index), "tensor ", index, " is read before anything writes it");
      return {.handle = handles_.at(index)};
    }
    const Value passed = value(index);
    require<Unsupported>(!subgraph_.is_complex(index) && channel_coding(index) == nullptr, "tensor ", index,
                         " passes between subgraphs, expected it to be real and to have one zero point");
    return {passed};
  }

  /// Defines a tensor by what another subgraph gives. Stored integers stay, and take the tensor's
  /// quantisation.
  void receive(std::int32_t index, const Argument& given) {
    require_valid(subgraph_.is_handle(index) == !given.value, "tensor ", index,
                  " is given a handle for a value, or the reverse");
    if (!given.value) {
      require_valid(handles_.emplace(index, given.handle).second, "tensor ", index, " is written twice");
      return;
    }
    const FileTensor tensor = subgraph_.tensor(index);
    const DataType type = graph().info(given.value).type;
    require_valid(type == tensor.info.type && !tensor.is_complex, "tensor ", index, " is given ", type,
                  ", expected its own type");
    define(index, builder().relabel(given.value, tensor.info.quantization, tensor.name), tensor);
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
    FileTensor tensor = subgraph_.tensor(index);
    if (values_[index] || !tensor.is_variable) return value(index);
    require<Unsupported>(!tensor.coding, "tensor ", index,
                         " is a variable with a zero point for each channel");
    require<Unsupported>(!target_.is_nested, "tensor ", index,
                         " is an LSTM's state inside a branch or a loop, expected it outside");
    tensor.info.shape = {1, size};
    values_[index] =
        graph().variable(claim_name(target_.variable_names, tensor.name), std::move(tensor.info), batch);
    return variables_[index] = values_[index];
  }

  /// Later operators, and the next run, find this value in a variable.
  void update_state(std::int32_t index, Value value) {
    if (variables_.contains(index)) values_[index] = value;
  }

 private:
  Value constant(std::int32_t index) {
    FileTensor tensor = subgraph_.tensor(index);
    require<Unsupported>(!tensor.is_variable, "tensor ", index,
                         " is a variable, expected those only as the state of an LSTM");
    const auto is_bit = [](std::byte stored) { return stored <= std::byte{1}; };
    require_valid(
        tensor.info.type != DataType::boolean || std::all_of(tensor.data.begin(), tensor.data.end(), is_bit),
        "tensor ", index, " has a boolean that is neither 0 nor 1");
    if (tensor.coding) codings_[index] = *tensor.coding;
    const bool is_aligned =
        reinterpret_cast<std::uintptr_t>(tensor.data.data()) % size_of(tensor.info.type) == 0;
    if (tensor.sparsity || !is_aligned) import_.budget.charge(tensor.info.bytes());
    if (tensor.sparsity) return graph().constant(Densifier(tensor).result(), tensor.name);
    require_valid(tensor.data.size() == tensor.stored_bytes(), "tensor ", index,
                  " is read before anything writes it");
    AnyConstView stored(tensor.data.data(), tensor.info);
    std::shared_ptr<const void> owner = import_.owner;
    if (tensor.is_4bit) {
      import_.budget.charge(tensor.info.bytes());
      const auto bytes = std::make_shared<AnyTensor>(tensor.info);
      widen_nibbles(tensor.data.data(), bytes->view());
      stored = std::as_const(*bytes).view();
      owner = bytes;
    }
    if (tensor.blocks)
      return add_block_weights(builder(), stored, owner, subgraph_.block_scales(tensor), tensor.name);
    return graph().constant(stored, owner, std::move(tensor.name));
  }

  Import& import_;
  Target& target_;
  Subgraph subgraph_;
  int depth_;
  std::vector<Value> values_;
  std::map<std::int32_t, std::string> handles_;
  std::map<std::int32_t, ChannelCoding> codings_;
  /// The tensors that hold an LSTM's state.
  std::map<std::int32_t, Value> variables_;
};

}  // namespace weft::inline v1::detail::tflite
