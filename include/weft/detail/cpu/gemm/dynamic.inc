// Quantises activations as they run.

/// The largest magnitude is compared as bits, since `min` and `max` may drop a NaN.
template <class T>
FloatRange find_range(const T* values, Index size) {
  constexpr int chains = 2;
  constexpr std::int32_t infinity = 0x7f800000;
  Floats low[chains] = {broadcast(0.F), broadcast(0.F)};
  Floats high[chains] = {low[0], low[0]};
  Ints magnitude = broadcast(0);
  const auto take = [&](int chain, auto vector) {
    low[chain] = min(low[chain], vector);
    high[chain] = max(high[chain], vector);
    magnitude = max(magnitude, as_ints(vector) & broadcast(infinity));
  };
  Index done = 0;
  for (; done + chains * lanes <= size; done += chains * lanes) {
    take(0, load(values + done));
    take(1, load(values + done + lanes));
  }
  for_each_vector(size - done,
                  [&](Index offset, auto count) { take(0, load(values + done + offset, count)); });
  if (max_of(magnitude) == infinity) return FloatRange::not_finite();
  return {min_of(min(low[0], low[1])), max_of(max(high[0], high[1]))};
}

/// Writes what a dot takes as its `Input`: bytes, which are 128 less if signed, or words.
template <class Input>
void quantize_as(const float* values, Index size, DynamicQuantization by, std::byte* output) {
  Rounding rounding;
  rounding.min = static_cast<float>(-by.zero_point);
  rounding.max = static_cast<float>(DynamicQuantization::levels - by.zero_point);
  rounding.zero_point = by.zero_point - (std::same_as<Input, std::int8_t> ? 128 : 0);
  const Floats inverse = broadcast(by.inverse);
  auto* const target = reinterpret_cast<Input*>(output);
  Index done = 0;
  if constexpr (sizeof(Input) == 1) {
    constexpr int vectors = 4;
    const ByteRounding bytes(rounding, std::is_signed_v<Input>);
    for (; done + vectors * lanes <= size; done += vectors * lanes) {
      Floats steps[vectors];
      WEFT_UNROLL
      for (int vector = 0; vector < vectors; ++vector)
        steps[vector] = load(values + done + vector * lanes) * inverse;
      bytes.store(reinterpret_cast<std::uint8_t*>(target + done), steps, vectors * lanes);
    }
  }
  const VectorRounding round(rounding);
  for_each_vector(size - done, [&](Index offset, auto count) {
    store(target + done + offset, round(load(values + done + offset, count) * inverse), count);
  });
}

template <class T>
Quantizer quantizer(Features features) {
  return visit_best_dot(ByteDots{}, features, []<class Dot>(Dot) {
    return Quantizer{find_range<T>, quantize_as<typename Dot::Input>};
  });
}
