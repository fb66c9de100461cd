// The register tile, written once over a dot (targets/products.hpp).

/// Float arithmetic on weights that are int8 in memory.
struct HybridDot : FloatDot {
  using Weight = std::int8_t;

  WEFT_INLINE static Floats load_weights(const Weight* weights) { return load_floats(weights); }
};

/// The same on `ZippedWeights`.
struct ZippedDot : FloatDot {
  using Weight = std::int16_t;

  template <int Vectors>
  WEFT_INLINE static Floats unzip(const Weight* step, int vector) {
    constexpr std::int32_t upper_half = -0x10000;
    if constexpr (Vectors == 1) return as_floats(load(step) << 16);
    const Ints pairs = load(reinterpret_cast<const std::int32_t*>(step + vector / 2 * 2 * lanes));
    return as_floats(vector % 2 == 0 ? pairs << 16 : pairs & broadcast(upper_half));
  }
};

/// The least height at which two vectors of columns hide the latency of a multiply-add.
inline constexpr int short_rows = 4;

template <class Dot>
concept NarrowDot = requires {
  Dot::columns;
};

/// The columns that one vector of weights holds.
template <class Dot>
inline constexpr int vector_columns = NarrowDot<Dot> ? lanes / 2 : lanes;

/// The sums of `Rows` patches with `Vectors` vectors of columns, held in registers.
template <class Dot, int Rows, int Vectors>
struct RegisterTile {
  using Input = typename Dot::Input;
  using Weight = typename Dot::Weight;
  static constexpr int vector_weights = vector_columns<Dot> * Dot::depth;
  static constexpr int step_weights = Vectors * vector_weights;
  static constexpr bool paired = requires { Dot::load_pair; };
  static constexpr bool grouped = requires { Dot::group; };
  static constexpr bool tall = (Rows > short_rows) && (lanes > 4);

  static constexpr int line_bytes = 64;
  static constexpr bool prefetches = tall && 2 * step_weights * sizeof(Weight) >= line_bytes;

  typename Dot::Sum sums[paired ? round_up(Rows, 2) : Rows][Vectors];
  const Input* patches[Rows];

  WEFT_INLINE static auto load_column(const Weight* step, int vector) {
    if constexpr (std::same_as<Dot, ZippedDot>) {
      return Dot::template unzip<Vectors>(step, vector);
    } else {
      return Dot::load_weights(step + vector * vector_weights);
    }
  }

  /// Sets the sums to what they start from. The tile's columns follow `skipped` vectors of the job's.
  template <class Epilogue>
  WEFT_INLINE void start(const PanelJob& job, int skipped = 0) {
    WEFT_UNROLL
    for (auto& row : sums) {
      WEFT_UNROLL
      for (int vector = 0; vector < Vectors; ++vector) {
        if constexpr (NarrowDot<Dot>) {
          row[vector] = broadcast(0);
        } else {
          row[vector] = Epilogue::start(job, skipped + vector);
        }
      }
    }
  }

  /// Takes something off each row. Those past `rows` take what the last does.
  WEFT_INLINE void subtract(const std::int32_t* offsets, int rows) {
    WEFT_UNROLL
    for (int row = 0; row < Rows; ++row) {
      WEFT_UNROLL
      for (auto& sum : sums[row]) sum -= broadcast(offsets[std::min(row, rows - 1)]);
    }
  }

  /// One step, on the inputs at `at`.
  WEFT_INLINE void add_step(Index at, const Weight* weights) requires(!paired) {
    decltype(load_column(weights, 0)) columns[Vectors];
    WEFT_UNROLL
    for (int vector = 0; vector < Vectors; ++vector) columns[vector] = load_column(weights, vector);
    WEFT_UNROLL
    for (int row = 0; row < Rows; ++row) {
      const auto input = Dot::load_input(patches[row] + at);
      WEFT_UNROLL
      for (int vector = 0; vector < Vectors; ++vector)
        sums[row][vector] = Dot::add(sums[row][vector], input, columns[vector]);
    }
  }

  WEFT_INLINE void add_step(Index at, const Weight* weights) requires paired {
    WEFT_UNROLL
    for (int row = 0; row < Rows; row += 2) {
      const auto pair = Dot::load_pair(patches[row] + at, patches[std::min(row + 1, Rows - 1)] + at);
      WEFT_UNROLL
      for (int vector = 0; vector < Vectors; ++vector)
        Dot::add(sums[row][vector], sums[row + 1][vector], pair, weights + vector * vector_weights);
    }
  }

  /// The steps of a group from `Step` on, on inputs that are already loaded.
  template <int Step, class Group>
  WEFT_INLINE void add_steps(const Group (&inputs)[Rows], const Weight* weights) {
    WEFT_UNROLL
    for (int vector = 0; vector < Vectors; ++vector) {
      const auto column = load_column(weights, vector);
      WEFT_UNROLL
      for (int row = 0; row < Rows; ++row)
        sums[row][vector] = Dot::template add<Step>(sums[row][vector], inputs[row], column);
    }
    if constexpr (Step + 1 < Dot::group) add_steps<Step + 1>(inputs, weights + step_weights);
  }

  WEFT_INLINE void add_group(Index at, const Weight* weights) {
    decltype(Dot::load_group(patches[0])) inputs[Rows];
    WEFT_UNROLL
    for (int row = 0; row < Rows; ++row) inputs[row] = Dot::load_group(patches[row] + at);
    add_steps<0>(inputs, weights);
  }

  WEFT_INLINE void regroup() {
    if constexpr (paired) {
      WEFT_UNROLL
      for (int row = 0; row < Rows; row += 2) {
        WEFT_UNROLL
        for (int vector = 0; vector < Vectors; ++vector)
          Dot::regroup(sums[row][vector], sums[row + 1][vector]);
      }
    }
  }

  /// Tall tiles take two steps a turn, and each turn prefetches one cache line, from `upcoming` on. A core
  /// that two threads share is limited by the count of instructions, so the loop's own must be few.
  WEFT_INLINE void add_stretches(const PanelJob& job, std::uintptr_t upcoming) {
    const auto* weights = reinterpret_cast<const Weight*>(job.weights);
    const Index length = job.steps * Dot::depth;
    regroup();
    for (const Index stretch : job.patches.stretches) {
      Index at = static_cast<Index>(static_cast<std::size_t>(stretch) / sizeof(Input));
      const Index end = at + length;
      if constexpr (tall) {
        if (job.steps % 2 != 0)
          add_step(std::exchange(at, at + Dot::depth), std::exchange(weights, weights + step_weights));
        for (; at != end; at += 2 * Dot::depth, weights += 2 * step_weights, upcoming += line_bytes) {
          add_step(at, weights);
          add_step(at + Dot::depth, weights + step_weights);
          if constexpr (prefetches) WEFT_PREFETCH(reinterpret_cast<const void*>(upcoming));
          WEFT_OPAQUE(weights);
        }
      } else {
        if constexpr (grouped) {
          constexpr int stride = Dot::group * Dot::depth;
          for (; at + stride <= end; at += stride, weights += Dot::group * step_weights)
            add_group(at, weights);
        }
        for (; at != end; at += Dot::depth, weights += step_weights) add_step(at, weights);
      }
    }
    regroup();
  }
};
