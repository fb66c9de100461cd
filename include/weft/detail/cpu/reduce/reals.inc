// Conversions between stored elements and floats, and helpers for the ends of rows. See reals.hpp.

WEFT_INLINE Ints lane_numbers() { return load(lane_number_table.data()); }

/// Replaces the lanes from `count` on.
WEFT_INLINE Floats fill_after(Floats values, int count, Floats filler) {
  return select(to_floats(lane_numbers()) < broadcast(static_cast<float>(count)), values, filler);
}

WEFT_INLINE Floats fill_after(Floats values, Full /*count*/, Floats /*filler*/) { return values; }

/// Turns `2 * Distance` vectors into one, whose lane `i` combines all the lanes of vector `i`. That takes a
/// fraction of the shuffles that folding each by itself would.
template <int Distance = lanes / 2, class Combine>
WEFT_INLINE Ints fold_each(Ints (&vectors)[lanes], const Combine& combine) {
  if constexpr (Distance > 0) {
    const auto low = (lane_numbers() & broadcast(Distance)) == broadcast(0);
    WEFT_UNROLL
    for (int index = 0; index < Distance; ++index) {
      const Ints front = vectors[index];
      const Ints back = vectors[index + Distance];
      vectors[index] = combine(select(low, front, back), swap_lanes<Distance>(select(low, back, front)));
    }
    return fold_each<Distance / 2>(vectors, combine);
  } else {
    return vectors[0];
  }
}

template <class T>
void widen_reals(const void* source, float* target, Index size, const RealCoding& coding) {
  const Floats zero_point = broadcast(coding.input_zero_point);
  const Floats scale = broadcast(coding.input_scale);
  for_each_vector(size, [&](Index at, auto count) {
    store(target + at, (load_floats(static_cast<const T*>(source) + at, count) - zero_point) * scale, count);
  });
}

template <class T>
void narrow_reals(const float* source, void* target, Index size, const RealCoding& coding) {
  const Floats scale = broadcast(coding.output_scale);
  const Floats low = broadcast(coding.activation.min);
  const Floats high = broadcast(coding.activation.max);
  const VectorRounding round(coding.rounding);
  for_each_vector(size, [&](Index at, auto count) {
    const Floats steps = load(source + at, count) * scale;
    if constexpr (std::integral<T>) {
      store(static_cast<T*>(target) + at, round(select(steps == steps, steps, broadcast(0.0F))), count);
    } else {
      store(static_cast<T*>(target) + at, clamp(steps, low, high), count);
    }
  });
}

WEFT_NOINLINE inline void store_partly(float* target, Floats values, int count) {
  store(target, values, count);
}

/// A store that is cheap when `count` is `lanes`, and adds little code for when it is not.
WEFT_INLINE void store_first(float* target, Floats values, int count) {
  if (count == lanes) return store(target, values);
  store_partly(target, values, count);
}
