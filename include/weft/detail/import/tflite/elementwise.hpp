#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "weft/detail/import/tflite/node.hpp"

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

template <class Params>
void convert_arithmetic(const Node& node) {
  constexpr Field<FusedActivation> activation{0};
  Params params{.activation = node.activation(activation)};
  if constexpr (requires { params.truncate; }) params.truncate = true;
  node.emit(params, node.inputs());
}

inline void convert_add_n(const Node& node) {
  Value sum = node.input(0);
  for (int slot = 1; slot < node.input_count(); ++slot)
    sum = node.add(AddParams{}, {sum, node.input(slot)}, node.output_type());
  node.set_outputs({sum});
}

/// `a - floor(a / b) * b`, which in floats would lose the remainder of a large quotient.
inline void convert_floor_mod(const Node& node) {
  node.check<Unsupported>(node.info(0).type == DataType::int32, "the input is ", node.info(0),
                          ", expected int32");
  const Value quotient = node.add(FloorDivParams{}, node.inputs());
  node.emit(SubParams{}, {node.input(0), node.add(MulParams{}, {quotient, node.input(1)})});
}

/// Unlike that of SELECT_V2, a condition of rank 1 lies along the first axis.
inline void convert_select(const Node& node) {
  std::vector<Value> inputs = node.inputs();
  if (const int rank = node.shape(1).rank(); rank > 1 && node.shape(0).rank() == 1) {
    ReshapeParams column{std::vector<int>(rank, 1)};
    column.shape.front() = ReshapeParams::keep;
    inputs.front() = node.add(column, {inputs.front()});
  }
  node.emit(SelectParams{}, inputs);
}

inline constexpr auto elementwise_builtins = std::to_array<Builtin>({
    {"ABS", convert_plain<AbsParams>},
    {"ADD", convert_arithmetic<AddParams>},
    {"ADD_N", convert_add_n},
    {"CAST", convert_plain<CastParams>},
    {"CEIL", convert_ceil},
    {"COS", convert_plain<CosParams>},
    {"DEQUANTIZE", convert_plain<DequantizeParams>},
    {"DIV", convert_arithmetic<DivParams>},
    {"ELU", convert_plain<ActivationParams, ActivationKind::elu>},
    {"EQUAL", convert_plain<ComparisonParams, ComparisonKind::equal>},
    {"EXP", convert_plain<ExpParams>},
    {"FLOOR", convert_plain<FloorParams>},
    {"FLOOR_DIV", convert_plain<FloorDivParams>},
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
    {"MAXIMUM", convert_plain<MaximumParams>},
    {"MINIMUM", convert_plain<MinimumParams>},
    {"MUL", convert_arithmetic<MulParams>},
    {"NEG", convert_plain<NegParams>},
    {"NOT_EQUAL", convert_plain<ComparisonParams, ComparisonKind::not_equal>},
    {"POW", convert_plain<PowParams>},
    {"PRELU", convert_plain<PreluParams>},
    {"QUANTIZE", convert_plain<QuantizeParams>},
    {"RELU", convert_plain<ActivationParams, ActivationKind::relu>},
    {"RELU6", convert_bounded_relu<0, 6>},
    {"RELU_0_TO_1", convert_bounded_relu<0, 1>},
    {"RELU_N1_TO_1", convert_bounded_relu<-1, 1>},
    {"ROUND", convert_plain<RoundParams>},
    {"RSQRT", convert_plain<RsqrtParams>},
    {"SELECT", convert_select},
    {"SELECT_V2", convert_plain<SelectParams>},
    {"SIGN", convert_plain<SignParams>},
    {"SIN", convert_plain<SinParams>},
    {"SQRT", convert_plain<SqrtParams>},
    {"SQUARE", convert_plain<ActivationParams, ActivationKind::square>},
    {"SQUARED_DIFFERENCE", convert_plain<SquaredDifferenceParams>},
    {"SUB", convert_arithmetic<SubParams>},
    {"TANH", convert_plain<ActivationParams, ActivationKind::tanh>},
});

}  // namespace weft::inline v1::detail::tflite
