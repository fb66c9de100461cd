// Softmax and its logarithm on a tile of lines.

/// A line's three phases each wait for a sum or a maximum across the lanes. So short lines go through each
/// phase in groups, and the processor works on one while another waits.
inline constexpr int softmax_group = 8;

/// Takes the extreme from each logit before multiplying by beta, so that no exponent is positive. The usual
/// beta of 1 is not `Scaled`, which saves a tenth of the work.
template <bool Logarithm, bool Scaled>
void softmax_walks(const LineWalk* walks, int count, float beta) {
  const Floats sign = broadcast(Scaled && beta < 0 ? -1.0F : 1.0F);
  const Floats gain = broadcast(std::abs(beta));
  Floats shifts[softmax_group];
  Floats sums[softmax_group];
  const auto exponent_of = [&](int line) {
    return [=, source = walks[line].source, shift = shifts[line]](Index at, auto used) {
      const Floats logits = load(source + at, used);
      return Scaled ? fma(logits, sign, shift) * gain : logits + shift;
    };
  };
  for (int line = 0; line < count; ++line) {
    const float* source = walks[line].source;
    shifts[line] = -walks[line].largest([=](Index at, auto used) { return load(source + at, used) * sign; });
  }
  for (int line = 0; line < count; ++line) {
    const LineWalk& walk = walks[line];
    const float* ahead = walk.source + count * walk.length;
    [[maybe_unused]] float* const target = walk.target;
    sums[line] = walk.sum([=, exponent = exponent_of(line)](Index at, auto used) {
      const Floats power = exp_nonpositive(exponent(at, used));
      if constexpr (!Logarithm) store(target + at, power, used);
      // The next group arrives while this one's arithmetic runs.
      prefetch_ahead(ahead + at);
      return power;
    });
  }
  for (int line = 0; line < count; ++line) {
    const LineWalk& walk = walks[line];
    if constexpr (Logarithm) {
      const Floats log_sum = log(sums[line]);
      walk.fill(
          [=, exponent = exponent_of(line)](Index at, auto used) { return exponent(at, used) - log_sum; });
    } else {
      const Floats scale = broadcast(1.0F) / sums[line];
      walk.fill([=, target = walk.target](Index at, auto used) { return load(target + at, used) * scale; });
    }
  }
}

template <bool Logarithm, bool Scaled>
void softmax_lines(const LineTile& tile, float beta) {
  constexpr Index short_line = 32;  // in vectors
  LineWalk group[softmax_group];
  int count = 0;
  for_each_walk(tile, [&](const LineWalk& walk) {
    group[count++] = walk;
    if (count == softmax_group || walk.vectors > short_line)
      softmax_walks<Logarithm, Scaled>(group, std::exchange(count, 0), beta);
  });
  softmax_walks<Logarithm, Scaled>(group, count, beta);
}
