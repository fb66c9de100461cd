// The normalisations on a tile of lines.

inline void l2_normalize_lines(const LineTile& tile, float epsilon) {
  for_each_walk(tile, [&](const LineWalk& walk) {
    const float* source = walk.source;
    const Floats squares = walk.sum([=](Index at, auto count) {
      const Floats values = load(source + at, count);
      return values * values;
    });
    const Floats scale = broadcast(1.0F) / sqrt(max(broadcast(epsilon), squares));
    walk.fill([=](Index at, auto count) { return load(source + at, count) * scale; });
  });
}

/// The coefficient of each of a walk's lines, in its lanes.
inline Floats line_coefficients(std::span<const float> coefficients, const LineWalk& walk) {
  const Index first = walk.line % std::ssize(coefficients);
  if (walk.one_line || coefficients.size() == 1) return broadcast(coefficients[first]);
  return load(&coefficients[first], walk.count);
}

/// The distances of a walk's elements from their line's mean, or without `Centers` from 0. The mean is itself
/// a distance from the line's first element, so that a large one costs no accuracy.
template <bool Centers>
struct Deviations {
  const float* source;
  Floats origin;
  Floats mean;

  WEFT_INLINE static Floats average(const LineWalk& walk, Floats sum) {
    return quotient(sum, broadcast(static_cast<float>(walk.length)));
  }

  WEFT_INLINE explicit Deviations(const LineWalk& walk)
      : source(walk.source),
        origin(walk.one_line ? broadcast(*source) : load(source, walk.count)),
        mean(broadcast(0.0F)) {
    if constexpr (Centers) mean = average(walk, walk.sum(*this));
  }

  template <class Count>
  WEFT_INLINE Floats operator()(Index at, Count count) const {
    const Floats values = load(source + at, count);
    return Centers ? values - origin - mean : values;
  }

  /// The root of the mean square plus epsilon.
  WEFT_INLINE Floats spread(const LineWalk& walk, float epsilon) const {
    const Floats squares = walk.sum([deviation = *this](Index at, auto count) {
      const Floats values = deviation(at, count);
      return values * values;
    });
    return sqrt(average(walk, squares) + broadcast(epsilon));
  }
};

/// With a gamma and a beta for each line.
inline void standardize_lines(const LineTile& tile, const Standardization& rule) {
  for_each_walk(tile, [&](const LineWalk& walk) {
    const Deviations<true> deviation(walk);
    const Floats scale = line_coefficients(rule.gamma, walk) / deviation.spread(walk, rule.epsilon);
    const Floats beta = line_coefficients(rule.beta, walk);
    walk.fill([=](Index at, auto count) { return fma(deviation(at, count), scale, beta); });
  });
}

/// With a gamma and a beta for each step along the lines, or one for all.
template <bool Centers>
void standardize_steps(const LineTile& tile, const Standardization& rule) {
  const float* const gamma = rule.gamma.data();
  const float* const beta = rule.beta.data();
  const Index advance = rule.gamma.size() > 1 ? 1 : 0;
  for_each_walk(tile, [&](const LineWalk& walk) {
    const Deviations<Centers> deviation(walk);
    const Floats scale = quotient(broadcast(1.0F), deviation.spread(walk, rule.epsilon));
    if (walk.one_line && advance == 1) {
      return walk.fill([=](Index at, auto count) {
        return fma(deviation(at, count) * scale, load(gamma + at, count), load(beta + at, count));
      });
    }
    Index step = -advance;
    walk.fill([=, &step](Index at, auto count) {
      step += advance;
      return fma(deviation(at, count) * scale, broadcast(gamma[step]), broadcast(beta[step]));
    });
  });
}
