// Softmax and its logarithm on a tile of lines.

/// Takes the extreme from each logit before multiplying by beta, so that no exponent is positive.
template <bool Logarithm>
void softmax_lines(const LineTile& tile, float beta) {
  const Floats sign = broadcast(beta < 0 ? -1.0F : 1.0F);
  const Floats gain = broadcast(std::abs(beta));
  for_each_walk(tile, [&](const LineWalk& walk) {
    const float* source = walk.source;
    float* target = walk.target;
    const Floats shift = -walk.largest([=](Index at, auto count) { return load(source + at, count) * sign; });
    const auto exponent = [=](Index at, auto count) {
      return fma(load(source + at, count), sign, shift) * gain;
    };
    const Floats sum = walk.sum([=](Index at, auto count) {
      const Floats power = exp_nonpositive(exponent(at, count));
      if constexpr (!Logarithm) store(target + at, power, count);
      // The next line arrives while this one's arithmetic runs.
      prefetch_ahead(source + at + walk.length);
      return power;
    });
    if constexpr (Logarithm) {
      const Floats log_sum = log(sum);
      walk.fill([=](Index at, auto count) { return exponent(at, count) - log_sum; });
    } else {
      const Floats scale = broadcast(1.0F) / sum;
      walk.fill([=](Index at, auto count) { return load(target + at, count) * scale; });
    }
  });
}
