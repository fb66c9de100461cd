// The passes of local response normalisation. See local_response.hpp.

/// The window sums of the elements from `first` to `last`. Within a slab, a tap is a fixed distance away,
/// and lies in its line exactly when it lies in the slab.
inline void sum_windows(const WindowSum& pass, Index first, Index last) {
  const Index inner = pass.lines.inner;
  const Index slab = pass.lines.length * inner;
  const Floats zero = broadcast(0.0F);
  const Floats lane = to_floats(lane_numbers());
  for (Index position = first, offset = first % slab; position < last;) {
    const auto count = static_cast<int>(std::min({Index{lanes}, last - position, slab - offset}));
    Floats sums = zero;
    Floats taps = zero;
    for (Index distance = -pass.before * inner; distance <= pass.after * inner; distance += inner) {
      const Index from = offset + distance;
      if (from <= -lanes || from >= slab) continue;
      const auto inside = (lane >= broadcast(static_cast<float>(-from))) &
                          (lane < broadcast(static_cast<float>(slab - from)));
      const Floats values = select(inside, load(pass.source + position + distance), zero);
      sums = sums + (pass.squares ? values * values : values);
      taps = taps + select(inside, broadcast(1.0F), zero);
    }
    store_first(pass.target + position, pass.average ? sums / taps : sums, count);
    position += count;
    offset = offset + count == slab ? 0 : offset + count;
  }
}

inline void subtract_means(float* values, const float* means, Index size) {
  for_each_vector(size, [&](Index at, auto count) {
    store(values + at, load(values + at, count) - load(means + at, count), count);
  });
}

inline void divide_by_energy(float* values, const float* energies, Index size,
                             const NormalizationParams& params) {
  const Floats alpha = broadcast(params.alpha);
  const Floats bias = broadcast(params.bias);
  const Floats power = broadcast(-params.beta);
  for_each_vector(size, [&](Index at, auto count) {
    const Floats base = fma(alpha, load(energies + at, count), bias);
    store(values + at, load(values + at, count) * exp(power * log(base)), count);
  });
}
