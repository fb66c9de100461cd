#pragma once

// The operators that are a function of their inputs' elements at each position.

#include <array>
#include <string_view>

#include "weft/detail/import/onnx/node.hpp"

namespace weft::inline v1::detail::onnx {

template <class Params, auto... fields>
Terms plain(const Node& node) {
  const Terms inputs = node.inputs();
  return inputs[0].apply(Params{fields...}, inputs.from(1));
}

template <MathFunctionKind Kind>
inline constexpr auto math = plain<MathFunctionParams, Kind>;

template <ComparisonKind Kind>
inline constexpr auto comparison = plain<ComparisonParams, Kind>;

/// Combines any number of inputs, two at a time.
template <class Params>
Terms folded(const Node& node) {
  Term result = node[0];
  for (int slot = 1; slot < node.input_count(); ++slot) result = result.apply(Params{}, node[slot]);
  return result;
}

inline Terms convert_mean(const Node& node) { return folded<AddParams>(node)[0] / node.input_count(); }
inline Terms convert_div(const Node& node) { return node[0] / node[1]; }
inline Terms convert_reciprocal(const Node& node) { return 1 / node[0]; }
inline Terms convert_mod(const Node& node) {
  return node[0].apply(RemainderParams{.truncate = node.flag("fmod")}, node[1]);
}
inline Terms convert_bitwise_not(const Node& node) { return -1 - node[0]; }

inline Terms convert_bit_shift(const Node& node) {
  const bool goes_left = node.choice("direction", {"RIGHT", "LEFT"}) == 1;
  return node[0].apply(BitwiseParams{goes_left ? BitwiseKind::shift_left : BitwiseKind::shift_right},
                       node[1]);
}

/// The exponent may have another type than the base.
inline Terms convert_pow(const Node& node) {
  const Term base = node[0];
  const Term exponent = node[1];
  if (is_float(base.type()) && exponent.scalar() == 2.0 && exponent.rank() <= base.rank())
    return activate(base, {ActivationKind::square});
  if (is_float(base.type()) || !is_float(exponent.type())) return power(base, cast(exponent, base.type()));
  return cast(power(cast(base, DataType::float32), cast(exponent, DataType::float32)), base.type());
}

inline Terms convert_is_nan(const Node& node) {
  return node[0].apply(ComparisonParams{ComparisonKind::not_equal}, node[0]);
}

inline Terms convert_is_inf(const Node& node) {
  const bool positive = node.flag("detect_positive", true);
  const bool negative = node.flag("detect_negative", true);
  if (positive == negative) return positive ? equal(absolute(node[0]), infinity) : node[0] > infinity;
  return equal(node[0], positive ? infinity : -infinity);
}

inline Terms convert_cast(const Node& node) { return cast(node[0], node.element_type("to")); }
inline Terms convert_cast_like(const Node& node) { return cast(node[0], node.labelled(1).type()); }

inline Terms convert_clip(const Node& node) {
  const Term x = node[0];
  const auto bound = [&](int slot, std::string_view name, float otherwise) {
    return node.has(slot) ? node[slot] : x.like(node.real(name, otherwise));
  };
  const Term low = bound(1, "min", Clamp{}.min);
  const Term high = bound(2, "max", Clamp{}.max);
  if (!is_float(x.type()) || !low.scalar() || !high.scalar() || !(*low.scalar() <= *high.scalar()))
    return clamp(x, low, high);
  return activate(x, {.kind = ActivationKind::bounded_relu,
                      .min = static_cast<float>(*low.scalar()),
                      .max = static_cast<float>(*high.scalar())});
}

/// An activation function by its name in ONNX. The recurrent operators name their gates' functions so too.
struct NamedActivation {
  std::string_view name;
  Term (*apply)(const Term& x, float alpha, float beta);
  /// How many of alpha and beta it reads, and their defaults.
  int parameters = 0;
  float alpha = 0;
  float beta = 0;
};

template <ActivationKind Kind>
Term simply(const Term& x, float /*alpha*/, float /*beta*/) {
  return activate(x, {.kind = Kind});
}

template <ActivationKind Kind>
Term with_alpha(const Term& x, float alpha, float /*beta*/) {
  return activate(x, {.kind = Kind, .alpha = alpha});
}

inline Term affine(const Term& x, float alpha, float beta) {
  return activate(x, {.kind = ActivationKind::linear, .alpha = alpha, .bias = beta});
}
inline Term relu(const Term& x, float /*alpha*/, float /*beta*/) {
  return is_float(x.type()) ? activate(x, {}) : maximum(x, 0);
}
inline Term hard_sigmoid(const Term& x, float alpha, float beta) {
  return activate(affine(x, alpha, beta), {.kind = ActivationKind::bounded_relu, .max = 1});
}
inline Term scaled_tanh(const Term& x, float alpha, float beta) {
  return activate(x, {ActivationKind::tanh, alpha, beta});
}
inline Term softsign(const Term& x, float /*alpha*/, float /*beta*/) { return x / (absolute(x) + 1); }
inline Term thresholded_relu(const Term& x, float alpha, float /*beta*/) { return select(x > alpha, x, 0); }
inline Term celu(const Term& x, float alpha, float /*beta*/) {
  return select(x > 0, x, alpha * (x / alpha).apply(MathFunctionParams{MathFunctionKind::expm1}));
}
inline Term mish(const Term& x, float /*alpha*/, float /*beta*/) {
  return x * activate(activate(x, {ActivationKind::softplus}), {ActivationKind::tanh});
}

inline Term swish(const Term& x, float alpha, float /*beta*/) {
  return alpha == 1 ? activate(x, {ActivationKind::silu})
                    : x * activate(alpha * x, {ActivationKind::sigmoid});
}

inline const NamedActivation& find_activation(std::string_view name) {
  static constexpr auto activations = std::to_array<NamedActivation>({
      {"Affine", affine, 2, 1, 0},
      {"Celu", celu, 1, 1},
      {"Elu", with_alpha<ActivationKind::elu>, 1, 1},
      {"HardSigmoid", hard_sigmoid, 2, 0.2F, 0.5F},
      {"HardSwish", simply<ActivationKind::hard_swish>},
      {"LeakyRelu", with_alpha<ActivationKind::leaky_relu>, 1, 0.01F},
      {"Mish", mish},
      {"Relu", relu},
      {"ScaledTanh", scaled_tanh, 2, 1, 1},
      {"Sigmoid", simply<ActivationKind::sigmoid>},
      {"Softplus", simply<ActivationKind::softplus>},
      {"Softsign", softsign},
      {"Swish", swish, 1, 1},
      {"Tanh", simply<ActivationKind::tanh>},
      {"ThresholdedRelu", thresholded_relu, 1, 1},
  });
  for (const NamedActivation& activation : activations) {
    if (activation.name == name) return activation;
  }
  fail<Unsupported>("there is no activation named '", name, "'");
}

inline Terms convert_activation(const Node& node) {
  const NamedActivation& function = find_activation(node.file().op.type);
  return function.apply(node[0], node.real("alpha", function.alpha), node.real("beta", function.beta));
}

inline Terms convert_selu(const Node& node) {
  return node.real("gamma", 1.05070102F) *
         activate(node[0], {ActivationKind::elu, node.real("alpha", 1.67326319F)});
}

inline Terms convert_gelu(const Node& node) {
  const bool approximates = node.choice("approximate", {"none", "tanh"}) == 1;
  return activate(node[0], {approximates ? ActivationKind::gelu_tanh : ActivationKind::gelu});
}

inline Terms convert_prelu(const Node& node) {
  const Term x = node[0];
  return is_float(x.type()) ? x.apply(PreluParams{}, node[1]) : select(x < 0, x * node[1], x);
}

inline constexpr auto elementwise_converters = std::to_array<Converter>({
    {"Abs", plain<AbsParams>},
    {"Acos", math<MathFunctionKind::acos>},
    {"Acosh", math<MathFunctionKind::acosh>},
    {"Add", plain<AddParams>},
    {"And", plain<LogicalAndParams>},
    {"Asin", math<MathFunctionKind::asin>},
    {"Asinh", math<MathFunctionKind::asinh>},
    {"Atan", math<MathFunctionKind::atan>},
    {"Atanh", math<MathFunctionKind::atanh>},
    {"BitShift", convert_bit_shift, "direction"},
    {"BitwiseAnd", plain<BitwiseParams, BitwiseKind::bit_and>},
    {"BitwiseNot", convert_bitwise_not},
    {"BitwiseOr", plain<BitwiseParams, BitwiseKind::bit_or>},
    {"BitwiseXor", plain<BitwiseParams, BitwiseKind::bit_xor>},
    {"Cast", convert_cast, "round_mode saturate to", Domain::stored},
    {"CastLike", convert_cast_like, "round_mode saturate", Domain::stored},
    {"Ceil", math<MathFunctionKind::ceil>},
    {"Celu", convert_activation, "alpha", Domain::wide},
    {"Clip", convert_clip, "max min"},
    {"Cos", plain<CosParams>},
    {"Cosh", math<MathFunctionKind::cosh>},
    {"Div", convert_div},
    {"Elu", convert_activation, "alpha"},
    {"Equal", comparison<ComparisonKind::equal>},
    {"Erf", plain<ErfParams>},
    {"Exp", plain<ExpParams>},
    {"Expm1", math<MathFunctionKind::expm1>},
    {"Floor", plain<FloorParams>},
    {"Gelu", convert_gelu, "approximate"},
    {"Greater", comparison<ComparisonKind::greater>},
    {"GreaterOrEqual", comparison<ComparisonKind::greater_equal>},
    {"HardSigmoid", convert_activation, "alpha beta"},
    {"HardSwish", convert_activation},
    {"IsInf", convert_is_inf, "detect_negative detect_positive"},
    {"IsNaN", convert_is_nan},
    {"LeakyRelu", convert_activation, "alpha"},
    {"Less", comparison<ComparisonKind::less>},
    {"LessOrEqual", comparison<ComparisonKind::less_equal>},
    {"Log", plain<LogParams>},
    {"Log1p", math<MathFunctionKind::log1p>},
    {"Max", folded<MaximumParams>},
    {"Mean", convert_mean, "", Domain::wide},
    {"Min", folded<MinimumParams>},
    {"Mish", convert_activation, "", Domain::wide},
    {"Mod", convert_mod, "fmod"},
    {"Neg", plain<NegParams>},
    {"Not", plain<LogicalNotParams>},
    {"Or", plain<LogicalOrParams>},
    {"PRelu", convert_prelu},
    {"Pow", convert_pow},
    {"Reciprocal", convert_reciprocal},
    {"Relu", convert_activation},
    {"Round", plain<RoundParams>},
    {"Selu", convert_selu, "alpha gamma", Domain::wide},
    {"Sigmoid", convert_activation},
    {"Sign", plain<SignParams>},
    {"Sin", plain<SinParams>},
    {"Sinh", math<MathFunctionKind::sinh>},
    {"Softplus", convert_activation},
    {"Softsign", convert_activation, "", Domain::wide},
    {"Sqrt", plain<SqrtParams>},
    {"Sub", plain<SubParams>},
    {"Sum", folded<AddParams>},
    {"Swish", convert_activation, "alpha"},
    {"Tan", math<MathFunctionKind::tan>},
    {"Tanh", convert_activation},
    {"ThresholdedRelu", convert_activation, "alpha"},
    {"Where", plain<SelectParams>, "", Domain::stored},
    {"Xor", comparison<ComparisonKind::not_equal>},
});

}  // namespace weft::inline v1::detail::onnx
