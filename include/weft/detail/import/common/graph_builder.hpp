#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "weft/detail/graph/arithmetic.hpp"
#include "weft/detail/operator/packing_scope.hpp"
#include "weft/graph/shape_of.hpp"

namespace weft::inline v1::detail {

/// As `with_sizes`, for parameters that follow from the values alone. Where those are constants, a
/// `GraphBuilder` makes a plain layer of it.
template <class Params, class Set>
Operation from_values(const Params& params, int count, const Set& set) {
  Operation operation = with_sizes(params, count, set);
  std::shared_ptr<const Sizing>& sizing = Validator::sizing(operation);
  sizing = std::make_shared<const Sizing>(Sizing{count, sizing->resolve, false});
  return operation;
}

/// A file's names may be empty or repeat, and those of a graph's ports may not.
inline std::string claim_name(std::set<std::string>& taken, std::string name) {
  while (name.empty() || !taken.insert(name).second) name += text('#', taken.size());
  return name;
}

/// A graph that is being read from a file of any format. It settles at once what follows from constants, so
/// that converters are written once, for sizes that are known only at run time, and a model of fixed sizes
/// still gets plain layers.
class GraphBuilder {
 public:
  /// Whether an input may be resized where the file fixes a dimension. If not, the importer refuses that.
  enum class Ports : std::uint8_t { resizable, as_declared };

  explicit GraphBuilder(WeightBudget& budget, Ports ports = Ports::resizable)
      : budget_(budget), ports_(ports) {}

  Graph& graph() { return graph_; }
  WeightBudget& budget() const { return budget_; }

  bool is_constant(Value value) const { return graph_.layer(value.layer).kind == LayerKind::constant; }
  /// Whether a value follows from constants alone, and so can be packed.
  bool is_fixed(Value value) const {
    return !value || is_constant(value) || fixed_operations_.contains(value.layer);
  }
  /// Whether a value's shape may differ from its example even though no input has been resized against the
  /// file.
  bool is_free(Value value) const { return graph_.layer(value.layer).facts.is_free; }

  /// Whether a value keeps its shape whatever the inputs' shapes.
  bool has_fixed_shape(Value value) const {
    return graph_.layer(value.layer).facts.has_fixed_size || keeps_example(value);
  }

  /// `hints` are the outputs as the file declares them.
  std::vector<Value> add(Operation operation, std::vector<Value> inputs, const std::string& name,
                         std::vector<OutputType> types = {}, Infos hints = {}) {
    settle(operation, inputs, name);
    const bool fixed =
        std::all_of(inputs.begin(), inputs.end(), [&](Value input) { return is_fixed(input); });
    const LayerId id = GraphAccess::add_with_hints(graph_, std::move(operation), std::move(inputs), name,
                                                   std::move(types), hints);
    const Layer& layer = graph_.layer(id);
    if (layer.facts.is_planned()) budget_.charge(layer.outputs[0].bytes());
    std::vector<Value> outputs;
    const bool renames_constant = layer.get_if<ReshapeParams>() != nullptr && is_constant(layer.inputs[0]);
    if (renames_constant || (fixed && is_shape_arithmetic(graph_, layer))) {
      outputs = evaluate(graph_, id, arithmetic_backend());
      graph_.erase(id);
      return outputs;
    }
    if (fixed && control_of(layer) == nullptr) fixed_operations_.insert(id);
    for (int slot = 0; slot < std::ssize(layer.outputs); ++slot) outputs.push_back({id, slot});
    return outputs;
  }

  Value shape_of(Value value, DataType type = DataType::int32) {
    if (keeps_example(value)) return graph_.constant(shape_tensor(graph_.info(value).shape, type));
    const Value shape = weft::shape_of(graph_, value, type);
    return has_fixed_shape(value) ? assume_value(shape) : shape;
  }

  /// The same stored integers with another meaning.
  Value relabel(Value value, const Quantization& quantization, const std::string& name) {
    const TensorInfo info = graph_.info(value);
    return info.quantization == quantization
               ? value
               : add(CastParams{}, {value}, name, {{info.type, quantization}})[0];
  }

  /// A value's rank, for a converter whose layers hold only for that. A run in which it is another is
  /// refused.
  int assume_rank(Value value) {
    const int rank = graph_.info(value).shape.rank();
    if (is_fixed(value) && !is_free(value)) return rank;
    add_check({value}, [rank](const Sizes& sizes) {
      require(sizes.inputs[0].shape.rank() == rank, "the model was read for the rank ", rank,
              " here, and cannot take another");
    });
    return rank;
  }

  /// A value as a constant, for a converter that can take nothing else. It is `Value{}` if that depends on
  /// data.
  Value as_constant(Value value, int steps_left = 8) {
    if (is_constant(value)) return value;
    const Layer layer = graph_.layer(value.layer);
    if (layer.facts.is_planned() && !layer.facts.is_guessed) return assume_value(value);
    if (!is_fixed(value) || layer.is_sized() || steps_left == 0) return {};
    const LayerSignature signature = signature_of(graph_, layer);
    const Backend& loops =
        conversion_backend().supports(signature) ? conversion_backend() : arithmetic_backend();
    if (!loops.supports(signature)) return {};
    for (const Value input : layer.inputs) {
      if (!input || !known_constants_.try_emplace({input.layer, input.slot}).second) continue;
      known_constants_[{input.layer, input.slot}] = as_constant(input, steps_left - 1);
    }
    std::vector<AnyConstView> inputs;
    for (const Value input : layer.inputs) {
      const Value constant = input ? known_constants_.at({input.layer, input.slot}) : input;
      if (!constant) return {};
      inputs.push_back(graph_.layer(constant.layer).view());
    }
    for (const TensorInfo& output : layer.outputs) budget_.charge(output.bytes());
    return graph_.constant(std::move(evaluate(signature, inputs, {}, loops)[value.slot]), layer.name);
  }

  /// The first element of a list, where the file spells that as a constant even if it computes the others.
  std::optional<Index> constant_front(Value list) const {
    for (int steps_left = 8; steps_left > 0 && !is_constant(list); --steps_left) {
      const Layer& layer = graph_.layer(list.layer);
      if (!layer.get_if<ConcatParams>() && !layer.get_if<StackParams>() && !layer.get_if<CastParams>()) break;
      list = layer.inputs[0];
    }
    const TensorInfo& info = graph_.info(list);
    if (!is_constant(list) || info.shape.size() == 0 || info.shape.size() > longest_sizes ||
        is_float(info.type))
      return std::nullopt;
    return centered_values<Index>(graph_.layer(list.layer).view()).front();
  }

  /// Whether `copy_from` takes a value.
  bool can_lend(Value value) const { return is_constant(value) || reads_only_constants(value); }

  /// Repeats a constant of another graph, or one step on constants such as the widening of weights, in this
  /// one.
  Value copy_from(const GraphBuilder& other, Value value) {
    const Layer& layer = other.graph_.layer(value.layer);
    if (layer.kind == LayerKind::constant) return graph_.constant(layer.view(), layer.data, layer.name);
    std::vector<Value> inputs = layer.inputs;
    for (Value& input : inputs) input = input ? copy_from(other, input) : input;
    return add(*layer.operation, std::move(inputs), layer.name, layer.declared)[value.slot];
  }

  /// Adds a layer that calls `check` whenever a run is planned. It reads a tensor and then any sizes.
  void add_check(const std::vector<Value>& inputs, const std::function<void(const Sizes&)>& check) {
    const ShapeParams params{AnyTensor(TensorInfo{DataType::int32}), true, &arithmetic_backend(), true};
    const auto set = [check](ShapeParams& /*params*/, const Sizes& sizes) { check(sizes); };
    graph_.add_layer(with_sizes(params, static_cast<int>(inputs.size()) - 1, set), inputs,
                     graph_.layer(inputs[0].layer).name, {{DataType::int32}});
  }

  /// Drops the constants that became parameters.
  Graph finish() && {
    for (const LayerId id : graph_.layers(LayerKind::constant)) {
      if (graph_.readers({id}).empty()) graph_.erase(id);
    }
    return std::move(graph_);
  }

 private:
  bool keeps_example(Value value) const {
    return (ports_ == Ports::as_declared || is_fixed(value)) && !is_free(value);
  }

  /// A planned value as the constant that it is at the example shapes. A run in which it is another is
  /// refused.
  Value assume_value(Value value) {
    const auto example =
        std::make_shared<const AnyTensor>((*graph_.layer(value.layer).facts.values)[value.slot]);
    add_check({value, value}, [example](const Sizes& sizes) {
      const AnyConstView& found = sizes.values[0];
      const bool is_same =
          found.shape() == example->shape() &&
          std::equal(data_as(found), data_as(found) + found.info().bytes(), data_as(example->view()));
      require(is_same, "the model was read for ", real_values(*example), " here, and cannot take ",
              real_values(found));
    });
    return graph_.constant(example->view(), example);
  }

  bool reads_only_constants(Value value) const {
    const std::vector<Value>& inputs = graph_.layer(value.layer).inputs;
    return is_fixed(value) && std::all_of(inputs.begin(), inputs.end(),
                                          [&](Value input) { return !input || is_constant(input); });
  }

  /// Makes a plain operation of a sized one whose parameters can never change.
  void settle(Operation& operation, std::vector<Value>& inputs, const std::string& name) const {
    const Layer layer{.name = name, .operation = operation, .inputs = inputs};
    if (!layer.is_sized() || operation.get_if<ShapeParams>() != nullptr) return;
    if (Validator::sizing(operation)->axes) return;  // which is how the passes know such a Reshape
    const bool reads_shapes = Validator::sizing(operation)->reads_shapes;
    std::vector<TensorInfo> slots;
    std::vector<AnyConstView> values;
    for (int slot = 0; const Value input : inputs) {
      slots.push_back(graph_.info(input));
      if (slot < layer.first_weight() && reads_shapes && !has_fixed_shape(input)) return;
      if (slot++ < layer.first_size()) continue;
      if (!is_constant(input)) return;
      values.push_back(graph_.layer(input.layer).view());
    }
    blaming(layer, slots, [&] {
      operation = resolve(operation, {Infos(slots).first(layer.first_weight()), values});
    });
    inputs.resize(layer.first_size());
  }

  WeightBudget& budget_;
  Ports ports_;
  Graph graph_;
  std::set<LayerId> fixed_operations_;
  /// What `as_constant` has made of the values that others were computed from.
  std::map<std::pair<LayerId, int>, Value> known_constants_;
};

}  // namespace weft::inline v1::detail
