// What happens to a patch's sums. An epilogue gives the vector that a column's sums `start` from, and
// `finish`es one row of a register tile. It is made for each tile, with the index of the first patch.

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

  WEFT_INLINE FloatEpilogue(const PanelJob& job, Index /*patch*/)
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

  WEFT_INLINE SumEpilogue(const PanelJob& /*job*/, Index /*patch*/) {}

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

  WEFT_INLINE ByteEpilogue(const PanelJob& job, Index /*patch*/)
      : SumEpilogue(job, 0), rounding(job.bounds), scales(job.scales) {}

  template <int Vectors>
  WEFT_INLINE void finish(Output* target, Ints (&sums)[Vectors], int columns) const {
    Floats steps[Vectors];
    WEFT_UNROLL
    for (int vector = 0; vector < Vectors; ++vector)
      steps[vector] = to_floats(sums[vector]) * load(scales + vector * lanes);
    rounding.store(target, steps, columns);
  }

  /// Finishes as many narrow rows as make four vectors, which are then narrowed together.
  template <int Vectors>
  WEFT_INLINE void finish_together(Output* target, Index step, const Ints (*rows)[Vectors],
                                   int columns) const {
    constexpr int row_bytes = Vectors * lanes;
    Floats steps[4];
    WEFT_UNROLL
    for (int vector = 0; vector < 4; ++vector)
      steps[vector] =
          to_floats(rows[vector / Vectors][vector % Vectors]) * load(scales + vector % Vectors * lanes);
    const Ints bytes = rounding.pack(steps);
    if (step == row_bytes && columns == row_bytes)
      return store(reinterpret_cast<std::int32_t*>(target), bytes);
    store_first_bytes<row_bytes>(target, bytes, columns);
    store_first_bytes<row_bytes, row_bytes>(target + step, bytes, columns);
    if constexpr (Vectors == 1) {
      store_first_bytes<row_bytes, 2 * row_bytes>(target + 2 * step, bytes, columns);
      store_first_bytes<row_bytes, 3 * row_bytes>(target + 3 * step, bytes, columns);
    }
  }
};

/// Turns exact sums into floats, where each patch has a scale and a zero point of its own.
struct DynamicEpilogue : FloatEpilogue<float, true> {
  const std::int32_t* column_sums;
  InputScales inputs;

  WEFT_INLINE DynamicEpilogue(const PanelJob& job, Index patch)
      : FloatEpilogue(job, patch),
        column_sums(job.offsets),
        inputs{job.input_scales.next + patch * job.input_scales.step, job.input_scales.step} {}

  WEFT_INLINE static Ints start(const PanelJob& /*job*/, int /*vector*/) { return broadcast(0); }

  template <int Vectors>
  WEFT_INLINE void finish(float* target, Ints (&sums)[Vectors], int columns) {
    const Ints zero_point = broadcast(inputs.next->zero_point);
    const Floats scale = broadcast(inputs.next->scale);
    inputs.next += inputs.step;
    Floats reals[Vectors];
    WEFT_UNROLL
    for (int vector = 0; vector < Vectors; ++vector)
      reals[vector] = to_floats(sums[vector] - zero_point * load(column_sums + vector * lanes)) * scale;
    FloatEpilogue::finish(target, reals, columns);
  }
};
