// L2 and instance normalisation on a tile of lines.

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

/// Works on distances from each line's first element, so that a large mean costs no accuracy.
inline void standardize_lines(const LineTile& tile, const Standardization& rule) {
  for_each_walk(tile, [&](const LineWalk& walk) {
    const float* source = walk.source;
    const Floats length = broadcast(static_cast<float>(walk.length));
    const Floats origin = walk.one_line ? broadcast(*source) : load(source, walk.count);
    const Floats mean =
        walk.sum([=](Index at, auto count) { return load(source + at, count) - origin; }) / length;
    const auto deviation = [=](Index at, auto count) { return load(source + at, count) - origin - mean; };
    const Floats squares = walk.sum([=](Index at, auto count) {
      const Floats values = deviation(at, count);
      return values * values;
    });
    const Floats scale =
        line_coefficients(rule.gamma, walk) / sqrt(squares / length + broadcast(rule.epsilon));
    const Floats beta = line_coefficients(rule.beta, walk);
    walk.fill([=](Index at, auto count) { return fma(deviation(at, count), scale, beta); });
  });
}
