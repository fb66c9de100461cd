// What happens to a patch's sums. An epilogue gives the vector that a column's sums `start` from, and
// `finish`es one row of a register tile.

template <class T, class Vector, int Vectors>
WEFT_INLINE void store_row(T* target, const Vector (&row)[Vectors], int columns) {
  constexpr int last = Vectors - 1;
  WEFT_UNROLL
  for (int vector = 0; vector < last; ++vector) store(target + vector * lanes, row[vector]);
  if (lanes < max_lanes && columns == Vectors * lanes) return store(target + last * lanes, row[last]);
  store(target + last * lanes, row[last], columns - last * lanes);
}

/// Adds the bias and applies the activation. With `Scaled`, the weights were integers.
template <class T, bool Scaled = false>
struct FloatEpilogue {
  using Output = T;

  Floats low;
  Floats high;
  const float* biases;
  const float* scales;

  WEFT_INLINE explicit FloatEpilogue(const PanelJob& job)
      : low(broadcast(job.activation.min)),
        high(broadcast(job.activation.max)),
        biases(job.biases),
        scales(job.scales) {}

  WEFT_INLINE static Floats start(const PanelJob& job, int vector) {
    return Scaled ? broadcast(0.0F) : load(job.biases + vector * lanes);
  }

  template <int Vectors>
  WEFT_INLINE void finish(T* target, Floats (&sums)[Vectors], int columns) const {
    WEFT_UNROLL
    for (int vector = 0; vector < Vectors; ++vector) {
      if constexpr (Scaled)
        sums[vector] = fma(sums[vector], load(scales + vector * lanes), load(biases + vector * lanes));
      sums[vector] = clamp(sums[vector], low, high);
    }
    store_row(target, sums, columns);
  }
};

struct SumEpilogue {
  using Output = std::int32_t;

  WEFT_INLINE explicit SumEpilogue(const PanelJob& /*job*/) {}

  WEFT_INLINE static Ints start(const PanelJob& job, int vector) {
    return load(job.offsets + vector * lanes);
  }

  template <int Vectors>
  WEFT_INLINE void finish(Output* target, Ints (&sums)[Vectors], int columns) const {
    store_row(target, sums, columns);
  }
};

/// Requantises to int8 or uint8.
struct ByteEpilogue : SumEpilogue {
  using Output = std::uint8_t;

  ByteRounding rounding;
  const float* scales;

  WEFT_INLINE explicit ByteEpilogue(const PanelJob& job)
      : SumEpilogue(job), rounding(job.rounding, job.signed_output), scales(job.scales) {}

  template <int Vectors>
  WEFT_INLINE void finish(Output* target, Ints (&sums)[Vectors], int columns) const {
    Floats steps[Vectors];
    WEFT_UNROLL
    for (int vector = 0; vector < Vectors; ++vector)
      steps[vector] = to_floats(sums[vector]) * load(scales + vector * lanes);
    rounding.store(target, steps, columns);
  }
};
