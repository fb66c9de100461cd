#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "weft/detail/graph/evaluate.hpp"
#include "weft/detail/graph/guessing.hpp"
#include "weft/detail/graph/layer_rules.hpp"
#include "weft/detail/graph/shape_operator.hpp"
#include "weft/graph/custom.hpp"
#include "weft/graph/graph.hpp"

namespace weft::inline v1::detail {

/// An output that declares nothing takes the quantisation of the input of its own position, as a recurrent
/// state does, or else of the first input of its type.
inline Quantization inherited_quantization(Infos inputs, std::size_t position, DataType type) {
  if (position < inputs.size() && inputs[position].type == type) return inputs[position].quantization;
  for (const TensorInfo& input : inputs) {
    if (input.type == type) return input.quantization;
  }
  return {};
}

/// The most elements of a tensor on which the host does shape arithmetic.
inline constexpr Index most_planned_elements = 64;

/// Infers one layer of a graph: its outputs, its facts, and for a sized layer its parameters.
class Inference {
 public:
  /// `slots` describes all that the layer reads.
  Inference(const Graph& graph, Layer& layer, Infos slots)
      : graph_(graph),
        layer_(layer),
        slots_(slots),
        operands_{slots.first(layer.first_weight()),
                  slots.first(layer.first_size()).subspan(layer.first_weight())} {
    const auto is_free = [&](Value input) { return input && producer(input).facts.is_free; };
    facts_.is_free = !layer.free_axes.empty() || control_of(layer) != nullptr ||
                     std::any_of(layer.inputs.begin(), layer.inputs.end(), is_free);
  }

  void run() {
    if (layer_.kind == LayerKind::operation) infer_operation();
    if (layer_.kind == LayerKind::variable) layer_.outputs = {infer_variable(layer_, slots_)};
    if (layer_.kind == LayerKind::assignment) infer_assignment();
    layer_.facts = std::move(facts_);
  }

 private:
  const Layer& producer(Value value) const { return graph_.layer(value.layer); }

  /// Returns whether `step` succeeded. Only a free layer may fail, since its shapes are mere examples.
  bool attempt(FunctionRef<void()> step) const {
#if WEFT_EXCEPTIONS
    try {
      step();
    } catch (const InvalidArgument&) {
      if (!facts_.is_free) throw;
      return false;
    } catch (const ResourceError&) {
      if (!facts_.is_free) throw;
      return false;
    }
#else
    step();
#endif
    return true;
  }

  void infer_assignment() const {
    TensorInfo value = slots_[0];
    if (facts_.is_free) value.shape = slots_[1].shape;
    check_assignment(value, slots_[1]);
  }

  /// A value's elements, if they are known before a run.
  std::optional<AnyConstView> known_value(Value value) const {
    const Layer& source = producer(value);
    if (source.facts.is_planned()) return (*source.facts.values)[value.slot].view();
    const bool has_data = source.data != nullptr || source.outputs[0].bytes() == 0;
    if (source.kind == LayerKind::constant && has_data) return source.view();
    return std::nullopt;
  }

  /// Sizes that come from data are taken as ones, which give most operators an output of the right rank.
  bool resolve_sizes() {
    std::vector<AnyTensor> stand_ins;
    std::vector<AnyConstView> values;
    for (int slot = layer_.first_size(); slot < std::ssize(slots_); ++slot) {
      if (const std::optional<AnyConstView> known = known_value(layer_.inputs[slot])) {
        values.push_back(*known);
        continue;
      }
      require(slots_[slot].shape.size() <= longest_sizes, "a size is ", slots_[slot],
              ", expected a short list");
      AnyTensor& filled = stand_ins.emplace_back(TensorInfo{slots_[slot].type, slots_[slot].shape});
      for (Index position = 0; position < filled.shape().size(); ++position)
        is_float(filled.type()) ? store_real(filled, position, 1) : store_integer(filled, position, 1);
      values.emplace_back(filled);
      facts_.is_free = facts_.is_guessed = true;
    }
    return attempt([&] {
      Operation resolved = resolve(*layer_.operation, {operands_.inputs, values});
      Validator::sizing(resolved) = Validator::sizing(*layer_.operation);
      layer_.operation = std::move(resolved);
    });
  }

  void infer_operation() {
    bool follows_rule = !layer_.is_sized() || resolve_sizes();
    const Validator validator(*layer_.operation);
    std::vector<TensorInfo> outputs = output_types(validator);
    const auto check_setup = [&] {
      validator.check_setup(operands_.inputs.empty() ? outputs[0].type : operands_.inputs[0].type,
                            operands_.weights);
    };
    if (layer_.is_sized() || has_computed_weights(graph_, layer_)) {
      follows_rule = follows_rule && attempt(check_setup);
    } else {
      check_setup();
    }
    follows_rule = follows_rule && attempt([&] {
                     for (int index = 0; TensorInfo & output : outputs)
                       output.shape = validator.output_shape(operands_, index++);
                   });
    facts_.is_guessed = facts_.is_guessed || !follows_rule;
    if (facts_.is_guessed) {
      guess_shapes(outputs, follows_rule);
      validator.rules().check_types(validator.params(), operands_, outputs);
    } else {
      validator.check_call(operands_, outputs);
    }
    layer_.outputs = std::move(outputs);
    compute_if_planned();
  }

  std::vector<TensorInfo> output_types(const Validator& validator) const {
    std::vector<TensorInfo> outputs(layer_.outputs.size());
    for (int index = 0; TensorInfo & output : outputs) {
      const OutputType declared = index < std::ssize(layer_.declared) ? layer_.declared[index] : OutputType{};
      const bool typed = declared.type != DataType::none;
      output.type = typed ? declared.type : validator.output_type(operands_, index);
      output.quantization = typed || declared.quantization != Quantization{}
                                ? declared.quantization
                                : inherited_quantization(operands_.inputs, index, output.type);
      ++index;
    }
    return outputs;
  }

  /// The shapes that the layer has already, as from a model's file, are the best guess.
  void guess_shapes(std::vector<TensorInfo>& outputs, bool follows_rule) const {
    for (std::size_t index = 0; index < outputs.size(); ++index) {
      if (layer_.outputs[index].present()) {
        outputs[index].shape = layer_.outputs[index].shape;
      } else if (!follows_rule) {
        outputs[index].shape = within_limits(guess_shape(*layer_.operation, operands_));
      }
    }
  }

  /// The loops that a planned input brings, if the layer is small arithmetic on such inputs and on constants.
  const Backend* shape_arithmetic() const {
    const auto is_small = [](const TensorInfo& info) { return info.shape.size() <= most_planned_elements; };
    const Backend* arithmetic = nullptr;
    for (const Value input : layer_.inputs) {
      if (!input || !known_value(input)) return nullptr;
      const LayerFacts& facts = producer(input).facts;
      if (facts.is_planned() && !facts.has_fixed_size) return nullptr;
      if (facts.is_planned()) arithmetic = facts.arithmetic;
    }
    const bool suits = arithmetic != nullptr && !layer_.is_sized() && !facts_.is_guessed &&
                       !layer_.get_if<CustomParams>() &&
                       std::all_of(slots_.begin(), slots_.end(), is_small) &&
                       std::all_of(layer_.outputs.begin(), layer_.outputs.end(), is_small);
    return suits && arithmetic->supports(signature_of(graph_, layer_)) ? arithmetic : nullptr;
  }

  void compute_if_planned() {
    const auto* const shape = layer_.operation->get_if<ShapeParams>();
    facts_.arithmetic = shape != nullptr ? shape->arithmetic : shape_arithmetic();
    if (!facts_.is_planned()) return;
    facts_.has_fixed_size = shape == nullptr || shape->has_fixed_size;
    std::vector<AnyTensor> values(layer_.outputs.begin(), layer_.outputs.end());
    if (shape == nullptr) {
      std::vector<AnyConstView> inputs;
      for (const Value input : layer_.inputs) inputs.push_back(*known_value(input));
      attempt([&] { values = evaluate(signature_of(graph_, layer_), inputs, {}, *facts_.arithmetic); });
    } else if (shape->value.shape() == values[0].shape()) {
      values[0] = shape->value;
    }
    facts_.values = std::make_shared<const std::vector<AnyTensor>>(std::move(values));
  }

  const Graph& graph_;
  Layer& layer_;
  Infos slots_;
  Operands operands_;
  LayerFacts facts_;
};

inline void infer_layer(const Graph& graph, Layer& layer, Infos slots) {
  blaming(layer, slots, [&] { Inference(graph, layer, slots).run(); });
}

}  // namespace weft::inline v1::detail
