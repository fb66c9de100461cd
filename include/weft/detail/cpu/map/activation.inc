/// `x * gate`, for a gate that is 0 long before x is minus infinity.
WEFT_INLINE Floats gated(Floats x, Floats gate) {
  return max(broadcast(std::numeric_limits<float>::lowest()), x) * gate;
}

WEFT_INLINE Floats hard_sigmoid(Floats x) {
  return clamp(x + broadcast(3.F), broadcast(0.F), broadcast(6.F)) * broadcast(1.F / 6);
}

/// (1 + tanh(u)) / 2 is sigmoid(2u), which does not cancel for negative u.
WEFT_INLINE Floats approximate_normal_cdf(Floats x) {
  constexpr double slope = 2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  constexpr double cubic = slope * Definition<ActivationParams>::gelu_cubic;
  constexpr float past_saturation = 16;
  const Floats held = clamp_magnitude(x, past_saturation);
  return sigmoid(held * polynomial(held * held, static_cast<float>(cubic), static_cast<float>(slope)));
}

inline void activation_row(const MapRow& row) {
  const ActivationParams params = row.context_as<ActivationParams>();
  const Floats zero = broadcast(0.F);
  const Floats alpha = broadcast(params.alpha);
  const Floats beta = broadcast(params.beta);
  const Floats bias = broadcast(params.bias);
  const Floats low = broadcast(params.min);
  const Floats high = broadcast(params.max);
  const auto apply = [&](auto function) { vector_row<1>(row, function); };
  switch (params.kind) {
    case ActivationKind::relu: return apply([=](auto x) { return max(zero, x); });
    case ActivationKind::bounded_relu: return apply([=](auto x) { return clamp(x, low, high); });
    case ActivationKind::leaky_relu: return apply([=](auto x) { return select(x < zero, alpha * x, x); });
    case ActivationKind::elu:
      return apply([=](auto x) { return fma(alpha, expm1_nonpositive(min(zero, x)), max(zero, x)); });
    case ActivationKind::sigmoid: return apply([](auto x) { return sigmoid(x); });
    case ActivationKind::tanh:
      if (params.alpha == 1 && params.beta == 1) return apply([](auto x) { return tanh(x); });
      return apply([=](auto x) { return alpha * tanh(beta * x); });
    case ActivationKind::hard_swish: return apply([](auto x) { return gated(x, hard_sigmoid(x)); });
    case ActivationKind::softplus: return apply([](auto x) { return softplus(x); });
    case ActivationKind::linear: return apply([=](auto x) { return fma(alpha, x, bias); });
    case ActivationKind::abs: return apply([](auto x) { return abs(x); });
    case ActivationKind::sqrt: return sqrt_row(row);
    case ActivationKind::square: return apply([](auto x) { return x * x; });
    case ActivationKind::gelu: return apply([](auto x) { return gelu(x); });
    case ActivationKind::gelu_tanh: return apply([](auto x) { return gated(x, approximate_normal_cdf(x)); });
    case ActivationKind::silu: return apply([](auto x) { return gated(x, sigmoid(x)); });
  }
}
