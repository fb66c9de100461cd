/// As `vector_row`, and applies the fused activation.
template <int Arity, class Function>
WEFT_INLINE void activated_row(const MapRow& row, Function function) {
  const Floats low = broadcast(row.plan->output.activation.min);
  const Floats high = broadcast(row.plan->output.activation.max);
  vector_row<Arity>(row, [=](auto... operands) { return clamp(function(operands...), low, high); });
}

inline void add_row(const MapRow& row) {
  activated_row<2>(row, [](auto a, auto b) { return a + b; });
}
inline void subtract_row(const MapRow& row) {
  activated_row<2>(row, [](auto a, auto b) { return a - b; });
}
inline void multiply_row(const MapRow& row) {
  activated_row<2>(row, [](auto a, auto b) { return a * b; });
}
inline void divide_row(const MapRow& row) {
  activated_row<2>(row, [](auto a, auto b) { return quotient(a, b); });
}
inline void multiply_add_row(const MapRow& row) {
  activated_row<3>(row, [](auto a, auto b, auto c) { return fma(a, b, c); });
}

/// `max` and `min` keep a NaN in their second operand; the select keeps one in the first.
inline void maximum_row(const MapRow& row) {
  vector_row<2>(row, [](auto a, auto b) { return select(a != a, a, max(a, b)); });
}
inline void minimum_row(const MapRow& row) {
  vector_row<2>(row, [](auto a, auto b) { return select(a != a, a, min(a, b)); });
}

inline void prelu_row(const MapRow& row) {
  vector_row<2>(row, [](auto x, auto alpha) { return select(x < broadcast(0.F), alpha * x, x); });
}

/// `float(left * a + right * b)` for 16-bit operands, where the sum needs 39 bits. It is formed as two
/// parts that floats hold exactly, so that their addition is the one rounding.
WEFT_INLINE Floats wide_sum(const QuantizedSum& sum, Ints a, Ints b) {
  constexpr int split = 13;  // of the weights, so that the sums of products fit 32 bits
  constexpr int cut = 20;    // of the result
  const auto low_bits = [](int count) { return (1 << count) - 1; };
  const Ints high = a * broadcast(sum.left >> split) + b * broadcast(sum.right >> split);
  const Ints low = a * broadcast(sum.left & low_bits(split)) + b * broadcast(sum.right & low_bits(split));
  const Ints top = (high >> (cut - split)) + (low >> cut);
  const Ints bottom = ((high & broadcast(low_bits(cut - split))) << split) + (low & broadcast(low_bits(cut)));
  return fma(to_floats(top), broadcast(float{1 << cut}), to_floats(bottom));
}

/// Stores what `steps(a, b)` makes of the stored operands, scaled and rounded.
template <class T, class Steps>
WEFT_INLINE void quantized_row(MapRow row, float multiplier, Steps steps) {
  const Floats scale = broadcast(multiplier);
  if constexpr (sizeof(T) == 1) {  // bytes are rounded four vectors at a time
    constexpr int vectors = 4;
    const ByteRounding round(row.plan->output.rounding, std::is_signed_v<T>);
    const T* a = row.input<T>(0);
    const T* b = row.input<T>(1);
    auto* output = static_cast<std::uint8_t*>(row.output);
    for (; row.count >= vectors * lanes; row.count -= vectors * lanes, output += vectors * lanes) {
      Floats results[vectors];
      WEFT_UNROLL
      for (int vector = 0; vector < vectors; ++vector, a += lanes, b += lanes)
        results[vector] = steps(load(a), load(b)) * scale;
      round.store(output, results, vectors * lanes);
    }
    row.inputs = {a, b};
    row.output = output;
  }
  const VectorRounding round(row.plan->output.rounding);
  vector_row<2, T>(row, [=](auto a, auto b) { return round(steps(a, b) * scale); });
}

template <class T>
WEFT_FLATTEN void quantized_sum_row(const MapRow& row) {
  const QuantizedSum sum = *row.plan->sum;
  const std::int32_t a_zero = row.plan->inputs[0].zero_point;
  const std::int32_t b_zero = row.plan->inputs[1].zero_point;
  quantized_row<T>(row, sum.scale, [=](auto a, auto b) {
    if constexpr (sizeof(T) == 1) {
      const Ints zero = broadcast(a_zero * sum.left + b_zero * sum.right);
      return to_floats(a * broadcast(sum.left) + b * broadcast(sum.right) - zero);
    } else {
      return wide_sum(sum, a - broadcast(a_zero), b - broadcast(b_zero));
    }
  });
}

/// A product of floats is the exact product rounded once, as the rule requires.
template <class T>
WEFT_FLATTEN void quantized_product_row(const MapRow& row) {
  const Ints a_zero = broadcast(row.plan->inputs[0].zero_point);
  const Ints b_zero = broadcast(row.plan->inputs[1].zero_point);
  quantized_row<T>(row, row.plan->output.multiplier,
                   [=](auto a, auto b) { return to_floats(a - a_zero) * to_floats(b - b_zero); });
}
