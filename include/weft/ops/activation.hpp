#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <string_view>

#include "weft/detail/families/map/definition.hpp"

namespace weft::inline v1 {

enum class ActivationKind : std::uint8_t {
  relu,          ///< max(x, 0)
  bounded_relu,  ///< x held to [min, max]
  leaky_relu,    ///< x < 0 ? alpha * x : x
  elu,           ///< x < 0 ? alpha * (e^x - 1) : x
  sigmoid,       ///< 1 / (1 + e^-x)
  tanh,          ///< alpha * tanh(beta * x)
  hard_swish,    ///< x * clamp(x + 3, 0, 6) / 6
  softplus,      ///< log(1 + e^x)
  linear,        ///< alpha * x + bias
  abs,           ///< |x|
  sqrt,          ///< NaN below zero
  square,        ///< x * x
  gelu,          ///< x / 2 * (1 + erf(x / sqrt(2)))
  gelu_tanh,     ///< x / 2 * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 * x^3)))
  silu,          ///< x / (1 + e^-x)
};

constexpr std::string_view to_string(ActivationKind kind) {
  constexpr std::array names{"relu", "bounded_relu", "leaky_relu", "elu",       "sigmoid",
                             "tanh", "hard_swish",   "softplus",   "linear",    "abs",
                             "sqrt", "square",       "gelu",       "gelu_tanh", "silu"};
  return names[static_cast<std::size_t>(kind)];
}

/// Each kind reads only the fields that its formula names.
struct ActivationParams {
  ActivationKind kind = ActivationKind::relu;
  float alpha = 1;
  float beta = 1;
  float min = 0;
  float max = 6;
  float bias = 0;

  bool operator==(const ActivationParams&) const = default;
};

template <>
struct detail::Definition<ActivationParams> : UnaryMapDefinition<ActivationParams, "Activation"> {
  static void check_setup(const ActivationParams& params, DataType /*type*/, Infos /*weights*/) {
    require(params.kind <= ActivationKind::silu, "kind is ", static_cast<int>(params.kind),
            ", expected an ActivationKind");
    if (params.kind == ActivationKind::bounded_relu) check_activation(require, {params.min, params.max});
  }

  static double element(const ActivationParams& params, double x) {
    switch (params.kind) {
      case ActivationKind::relu: return Clamp::relu()(static_cast<float>(x));
      case ActivationKind::bounded_relu: return Clamp{params.min, params.max}(static_cast<float>(x));
      case ActivationKind::leaky_relu: return x < 0 ? params.alpha * x : x;
      case ActivationKind::elu: return x < 0 ? params.alpha * std::expm1(x) : x;
      case ActivationKind::sigmoid: return sigmoid(x);
      case ActivationKind::tanh: return params.alpha * std::tanh(params.beta * x);
      case ActivationKind::hard_swish: return gated(x, std::clamp(x + 3, 0.0, 6.0) / 6);
      case ActivationKind::softplus: return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x)));
      case ActivationKind::linear: return params.alpha * x + params.bias;
      case ActivationKind::abs: return std::abs(x);
      case ActivationKind::sqrt: return std::sqrt(x);
      case ActivationKind::square: return x * x;
      case ActivationKind::gelu: return gated(x, std::erfc(-x / std::numbers::sqrt2) / 2);
      case ActivationKind::silu: return gated(x, sigmoid(x));
      default: return gated(x, sigmoid(2 * std::sqrt(2 / std::numbers::pi) * (x + gelu_cubic * x * x * x)));
    }
  }

  static constexpr double gelu_cubic = 0.044715;

 private:
  static double sigmoid(double x) {
    const double small = std::exp(-std::abs(x));
    return (x < 0 ? small : 1) / (1 + small);
  }

  /// A closed gate gives 0, even for minus infinity.
  static double gated(double x, double gate) { return gate == 0 ? 0 : x * gate; }
};

/// An activation function of each element. The output has the input's shape.
template <detail::TypeOf<ActivationParams> T, class Context = Cpu>
using Activation = detail::UnaryFunctor<ActivationParams, T, Context>;

}  // namespace weft::inline v1
