#pragma once

#include <array>
#include <cstddef>
#include <utility>
#include <vector>

#include "weft/detail/import/tflite/node.hpp"
#include "weft/detail/import/tflite/requantization.hpp"

namespace weft::inline v1::detail::tflite {

template <int min, int max>
void convert_bounded_relu(const Node& node) {
  node.emit(ActivationParams{.kind = ActivationKind::bounded_relu, .min = min, .max = max}, {node.input(0)});
}

inline void convert_leaky_relu(const Node& node) {
  constexpr Field<float> alpha{0};
  node.emit(ActivationParams{.kind = ActivationKind::leaky_relu, .alpha = node.option(alpha)},
            {node.input(0)});
}

inline void convert_gelu(const Node& node) {
  constexpr Field<bool> approximate{0};
  node.emit(ActivationParams{node.option(approximate) ? ActivationKind::gelu_tanh : ActivationKind::gelu},
            {node.input(0)});
}

inline void convert_ceil(const Node& node) {
  node.emit(NegParams{}, {node.add(FloorParams{}, {node.add(NegParams{}, {node.input(0)})})});
}

inline void convert_cast(const Node& node) { node.emit(CastParams{.wrap = true}, {node.stored_input(0)}); }

inline void convert_dequantize(const Node& node) {
  if (has_own_coding(node, 0)) return node.set_outputs({real_input(node, 0)});
  node.emit(DequantizeParams{}, {node.scaled_input(0)});
}

inline void convert_quantize(const Node& node) {
  const FileTensor output = node.file_output(0);
  node.check(!is_float(output.info.type), "the output is ", output.info.type, ", expected integers");
  if (output.coding || node.channel_coding(0) != nullptr) return emit_real(node, real_input(node, 0));
  if (output.info.type == DataType::int32 || node.info(0).type == DataType::int32)
    return emit_wide_requantization(node);
  node.emit(QuantizeParams{}, node.inputs());
}

/// Whether a node computes on integers that have no scale and are narrower than int32. weft's operators
/// would take them for real numbers, and so round and saturate where they should truncate and wrap.
inline bool has_narrow_integers(const Node& node) {
  const TensorInfo input = node.info(0);
  const bool is_narrow = is_8bit(input.type) || input.type == DataType::int16;
  return is_narrow && !input.quantization.is_quantized() && !node.output_type().quantization.is_quantized();
}

/// The inputs of an arithmetic operator, in which narrow integers have become int32.
inline std::vector<Value> arithmetic_inputs(const Node& node) {
  std::vector<Value> inputs = node.inputs();
  if (!has_narrow_integers(node)) return inputs;
  for (Value& input : inputs) input = cast(node, input, {DataType::int32});
  return inputs;
}

/// Adds the last layer of an arithmetic operator. Narrow integers wrap before they meet the activation.
template <class Params>
void emit_arithmetic(const Node& node, Params params, std::vector<Value> inputs) {
  if (!has_narrow_integers(node)) return emit_narrowing(node, params, std::move(inputs));
  Clamp activation;
  if constexpr (requires { params.activation; }) std::swap(activation, params.activation);
  const Value wrapped =
      node.add(CastParams{.wrap = true}, {node.add(params, std::move(inputs))}, node.output_type());
  if (activation == Clamp{}) return node.set_outputs({wrapped});
  node.emit(
      ActivationParams{.kind = ActivationKind::bounded_relu, .min = activation.min, .max = activation.max},
      {wrapped});
}

template <class Params>
void convert_arithmetic(const Node& node) {
  constexpr Field<FusedActivation> activation{0};
  Params params;
  if constexpr (requires { params.activation; }) params.activation = node.activation(activation);
  if constexpr (requires { params.truncate; }) params.truncate = true;
  emit_arithmetic(node, params, arithmetic_inputs(node));
}

inline void convert_square(const Node& node) {
  if (is_plain_integer(node.info(0).type)) return node.emit(MulParams{}, {node.input(0), node.input(0)});
  node.emit(ActivationParams{ActivationKind::square}, node.inputs());
}

/// TensorFlow Lite compares the stored integers, whatever their scales.
template <class Params>
void convert_extreme(const Node& node) {
  node.emit(Params{}, {relabelled_input(node, 0), relabelled_input(node, 1)});
}

inline void convert_add_n(const Node& node) {
  Value sum = node.input(0);
  for (int slot = 1; slot < node.input_count(); ++slot)
    sum = node.add(AddParams{}, {sum, node.input(slot)}, node.output_type());
  node.set_outputs({sum});
}

/// `a - floor(a / b) * b`, which in floats would lose the remainder of a large quotient.
inline void convert_floor_mod(const Node& node) {
  const std::vector<Value> inputs = arithmetic_inputs(node);
  node.check<Unsupported>(is_plain_integer(node.graph().info(inputs[0]).type), "the input is ", node.info(0),
                          ", expected plain integers");
  const Value quotient = node.add(FloorDivParams{}, inputs);
  emit_arithmetic(node, SubParams{}, {inputs[0], node.add(MulParams{}, {quotient, inputs[1]})});
}

/// The condition and the two choices, whose stored values are copied.
inline std::vector<Value> selection_inputs(const Node& node) {
  return {node.input(0), relabelled_input(node, 1), relabelled_input(node, 2)};
}

inline void convert_select_v2(const Node& node) { node.emit(SelectParams{}, selection_inputs(node)); }

/// Unlike that of SELECT_V2, a condition of rank 1 lies along the first axis.
inline void convert_select(const Node& node) {
  std::vector<Value> inputs = selection_inputs(node);
  if (const int rank = node.rank(1); node.rank(0) == 1 && rank > 1) {
    ReshapeParams column{std::vector<int>(rank, 1)};
    column.shape.front() = ReshapeParams::keep;
    inputs.front() = node.add(column, {inputs.front()});
  }
  node.emit(SelectParams{}, inputs);
}

inline constexpr auto elementwise_builtins = std::to_array<Builtin>({
    {"ABS", convert_arithmetic<AbsParams>},
    {"ADD", convert_arithmetic<AddParams>},
    {"ADD_N", convert_add_n},
    {"CAST", convert_cast},
    {"CEIL", convert_ceil},
    {"COS", convert_plain<CosParams>},
    {"DEQUANTIZE", convert_dequantize},
    {"DIV", convert_arithmetic<DivParams>},
    {"ELU", convert_plain<ActivationParams, ActivationKind::elu>},
    {"EQUAL", convert_plain<ComparisonParams, ComparisonKind::equal>},
    {"EXP", convert_plain<ExpParams>},
    {"FLOOR", convert_plain<FloorParams>},
    {"FLOOR_DIV", convert_arithmetic<FloorDivParams>},
    {"FLOOR_MOD", convert_floor_mod},
    {"GELU", convert_gelu},
    {"GREATER", convert_plain<ComparisonParams, ComparisonKind::greater>},
    {"GREATER_EQUAL", convert_plain<ComparisonParams, ComparisonKind::greater_equal>},
    {"HARD_SWISH", convert_plain<ActivationParams, ActivationKind::hard_swish>},
    {"LEAKY_RELU", convert_leaky_relu},
    {"LESS", convert_plain<ComparisonParams, ComparisonKind::less>},
    {"LESS_EQUAL", convert_plain<ComparisonParams, ComparisonKind::less_equal>},
    {"LOG", convert_plain<LogParams>},
    {"LOGICAL_AND", convert_plain<LogicalAndParams>},
    {"LOGICAL_NOT", convert_plain<LogicalNotParams>},
    {"LOGICAL_OR", convert_plain<LogicalOrParams>},
    {"LOGISTIC", convert_plain<ActivationParams, ActivationKind::sigmoid>},
    {"MAXIMUM", convert_extreme<MaximumParams>},
    {"MINIMUM", convert_extreme<MinimumParams>},
    {"MUL", convert_arithmetic<MulParams>},
    {"NEG", convert_arithmetic<NegParams>},
    {"NOT_EQUAL", convert_plain<ComparisonParams, ComparisonKind::not_equal>},
    {"POW", convert_plain<PowParams>},
    {"PRELU", convert_plain<PreluParams>},
    {"QUANTIZE", convert_quantize},
    {"RELU", convert_plain<ActivationParams, ActivationKind::relu>},
    {"RELU6", convert_bounded_relu<0, 6>},
    {"RELU_0_TO_1", convert_bounded_relu<0, 1>},
    {"RELU_N1_TO_1", convert_bounded_relu<-1, 1>},
    {"ROUND", convert_plain<RoundParams>},
    {"RSQRT", convert_plain<RsqrtParams>},
    {"SELECT", convert_select},
    {"SELECT_V2", convert_select_v2},
    {"SIGN", convert_plain<SignParams>},
    {"SIN", convert_plain<SinParams>},
    {"SQRT", convert_plain<SqrtParams>},
    {"SQUARE", convert_square},
    {"SQUARED_DIFFERENCE", convert_arithmetic<SquaredDifferenceParams>},
    {"SUB", convert_arithmetic<SubParams>},
    {"TANH", convert_plain<ActivationParams, ActivationKind::tanh>},
});

}  // namespace weft::inline v1::detail::tflite
