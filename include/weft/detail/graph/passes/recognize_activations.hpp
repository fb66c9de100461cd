#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <optional>

#include "weft/detail/graph/layer_kernels.hpp"
#include "weft/detail/graph/passes/rewriter.hpp"
#include "weft/ops.hpp"

namespace weft::inline v1::detail {

/// A function of one variable, as `plain(x) + factor(x) * gate(argument(x))` for three polynomials. SiLU,
/// hard swish and GELU have this form however they are spelled, and so has each step on the way to them.
struct GatedFunction {
  /// The coefficients, from the constant one up.
  using Cubic = std::array<double, 4>;

  /// Each rises from 0 to 1. The ramp is its argument, held to that range.
  enum class Gate : std::uint8_t { none, sigmoid, normal_cdf, ramp };

  Cubic plain{};
  Cubic factor{};
  Gate gate = Gate::none;
  Cubic argument{};
};

/// Works out the `GatedFunction` that a layer computes together with those that only it reads. They must all
/// start from one tensor, and read nothing else but numbers.
class GatedFunctionReader {
 public:
  using Cubic = GatedFunction::Cubic;
  using Gate = GatedFunction::Gate;
  /// Empty for a function that has another form.
  using Result = std::optional<GatedFunction>;

  explicit GatedFunctionReader(const Rewriter& rewriter) : rewriter_(rewriter) {}

  /// The tensor that is `x`.
  Value variable() const { return variable_; }

  Result read(const Layer& layer) {
    if (--layers_left_ < 0) return std::nullopt;
    const auto input = [&](int slot) { return read(layer.inputs[slot]); };
    if (const auto* const add = layer.get_if<AddParams>())
      return clamped(sum(input(0), input(1)), add->activation);
    if (const auto* const sub = layer.get_if<SubParams>())
      return clamped(sum(input(0), affine(input(1), -1)), sub->activation);
    if (const auto* const mul = layer.get_if<MulParams>())
      return clamped(product(input(0), input(1)), mul->activation);
    if (const auto* const div = layer.get_if<DivParams>()) {
      const std::optional<double> divisor = number(layer.inputs[1]);
      return divisor.value_or(0) != 0 ? clamped(affine(input(0), 1 / *divisor), div->activation)
                                      : std::nullopt;
    }
    if (layer.get_if<PowParams>() && number(layer.inputs[1]) == 3.0) {
      const Result base = input(0);
      return product(base, product(base, base));
    }
    if (layer.get_if<ErfParams>())
      return affine(gated(Gate::normal_cdf, affine(input(0), std::numbers::sqrt2)), 2, -1);
    if (const auto* const activation = layer.get_if<ActivationParams>())
      return activated(input(0), *activation);
    return std::nullopt;
  }

 private:
  std::optional<double> number(Value value) const {
    if (!rewriter_.is_constant(value)) return std::nullopt;
    const AnyConstView constant = constant_view(rewriter_.producer(value));
    if (constant.size() != 1 || !is_float(constant.type())) return std::nullopt;
    return real_values(constant)[0];
  }

  /// The gate and the factor both read `x`, so it is the first tensor that has several readers.
  Result read(Value value) {
    if (const std::optional<double> constant = number(value)) return GatedFunction{.plain{*constant}};
    if (rewriter_.has_one_reader(value)) return read(rewriter_.producer(value));
    if (!variable_) variable_ = value;
    return value == variable_ ? Result(GatedFunction{.plain{0, 1}}) : std::nullopt;
  }

  static Result sum(Result a, Result b) {
    if (!a || !b || (a->gate != Gate::none && b->gate != Gate::none)) return std::nullopt;
    if (a->gate == Gate::none) std::swap(a, b);
    for (std::size_t power = 0; power < a->plain.size(); ++power) a->plain[power] += b->plain[power];
    return a;
  }

  static Result product(Result a, Result b) {
    if (!a || !b || (a->gate != Gate::none && b->gate != Gate::none)) return std::nullopt;
    if (a->gate == Gate::none) std::swap(a, b);
    for (Cubic* const part : {&a->plain, &a->factor}) {
      const Cubic old = std::exchange(*part, {});
      for (std::size_t ours = 0; ours < old.size(); ++ours) {
        for (std::size_t theirs = 0; theirs < old.size(); ++theirs) {
          const double term = old[ours] * b->plain[theirs];
          if (term == 0) continue;
          if (ours + theirs >= old.size()) return std::nullopt;
          (*part)[ours + theirs] += term;
        }
      }
    }
    return a;
  }

  static Result affine(const Result& function, double scale, double shift = 0) {
    return sum(product(function, GatedFunction{.plain{scale}}), GatedFunction{.plain{shift}});
  }

  static Result gated(Gate gate, const Result& argument) {
    if (!argument || argument->gate != Gate::none) return std::nullopt;
    return GatedFunction{.factor{1}, .gate = gate, .argument = argument->plain};
  }

  static Result clamped(const Result& function, const Clamp& clamp) {
    if (clamp == Clamp{}) return function;
    const double span = double{clamp.max} - clamp.min;
    if (!is_valid_scale(static_cast<float>(span))) return std::nullopt;
    return affine(gated(Gate::ramp, affine(function, 1 / span, -clamp.min / span)), span, clamp.min);
  }

  static Result activated(const Result& x, const ActivationParams& params) {
    switch (params.kind) {
      case ActivationKind::bounded_relu: return clamped(x, {params.min, params.max});
      case ActivationKind::linear: return affine(x, params.alpha, params.bias);
      case ActivationKind::square: return product(x, x);
      case ActivationKind::sigmoid: return gated(Gate::sigmoid, x);
      case ActivationKind::tanh:
        return affine(gated(Gate::sigmoid, affine(x, 2.0 * params.beta)), 2.0 * params.alpha, -params.alpha);
      default: return std::nullopt;
    }
  }

  const Rewriter& rewriter_;
  Value variable_;
  int layers_left_ = 16;
};

/// The activation that a function is, if its coefficients are right to a relative `tolerance`.
inline std::optional<ActivationKind> activation_kind_of(const GatedFunction& function, double tolerance) {
  using Gate = GatedFunction::Gate;
  using Cubic = GatedFunction::Cubic;
  const auto is_near = [&](const Cubic& found, const Cubic& wanted) {
    return std::equal(found.begin(), found.end(), wanted.begin(), [&](double ours, double theirs) {
      return std::abs(ours - theirs) <= tolerance * std::abs(theirs);
    });
  };
  const auto has = [&](Gate gate, const Cubic& argument) {
    return function.gate == gate && is_near(function.argument, argument);
  };
  if (function.plain != Cubic{} || !is_near(function.factor, {0, 1})) return std::nullopt;
  constexpr double slope = 2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  if (has(Gate::sigmoid, {0, 1})) return ActivationKind::silu;
  if (has(Gate::ramp, {0.5, 1.0 / 6})) return ActivationKind::hard_swish;
  if (has(Gate::normal_cdf, {0, 1})) return ActivationKind::gelu;
  if (has(Gate::sigmoid, {0, slope, 0, slope * Definition<ActivationParams>::gelu_cubic}))
    return ActivationKind::gelu_tanh;
  return std::nullopt;
}

/// Makes one Activation of the float layers that spell out SiLU, hard swish or GELU.
inline void recognize_activation(Rewriter& rewriter, LayerId id) {
  const TensorInfo& output = rewriter.layer(id).outputs[0];
  if (!is_float(output.type)) return;
  GatedFunctionReader reader(rewriter);
  const GatedFunctionReader::Result function = reader.read(rewriter.layer(id));
  if (!function || rewriter.graph().info(reader.variable()) != output) return;
  const double tolerance = output.type == DataType::float16 ? 2e-3 : 1e-5;
  if (const std::optional<ActivationKind> kind = activation_kind_of(*function, tolerance))
    rewriter.rewrite(id, ActivationParams{*kind}, {reader.variable()}, {id});
}

}  // namespace weft::inline v1::detail
