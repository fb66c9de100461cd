// The rotation of one row. Each step loads all that it needs before it stores, so it may run in place.

/// A row whose pairs have an element in each half. The second half's angles follow the first's by `apart`.
template <class T>
void rotate_halves(const RotaryRow<T>& row, Index pairs, bool per_element) {
  const Index apart = per_element ? pairs : 0;
  for_each_vector(pairs, [&](Index at, auto count) {
    const Floats a = load(row.source + at, count);
    const Floats b = load(row.source + pairs + at, count);
    const Floats first = fma(a, load(row.cosines + at, count), -b * load(row.sines + at, count));
    const Floats second =
        fma(b, load(row.cosines + apart + at, count), a * load(row.sines + apart + at, count));
    store(row.target + at, first, count);
    store(row.target + pairs + at, second, count);
  });
}

/// Each of the first lanes of `a`, followed by that of `b`.
WEFT_INLINE Floats interleave_lanes(Floats a, Floats b) {
  return as_floats(zip<std::uint32_t, sizeof(Ints), 0>(as_ints(a), as_ints(b)));
}

template <class T>
void rotate_neighbours(const RotaryRow<T>& row, Index pairs, bool per_element) {
  const Floats signs = interleave_lanes(broadcast(-1.0F), broadcast(1.0F));
  for (Index at = 0; at < 2 * pairs; at += lanes) {
    const auto count = static_cast<int>(std::min<Index>(2 * pairs - at, lanes));
    const auto angles = [&](const T* table) {
      if (per_element) return load(table + at, count);
      const Floats of_pairs = load(table + at / 2, count / 2);
      return interleave_lanes(of_pairs, of_pairs);
    };
    const Floats values = load(row.source + at, count);
    const Floats turned = swap_lanes<1>(values) * signs;
    store(row.target + at, fma(values, angles(row.cosines), turned * angles(row.sines)), count);
  }
}
