// The register tile, written once over a dot (targets/products.hpp) and an epilogue.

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

/// The sums of `Rows` patches with `Vectors` vectors of columns, held in registers.
template <class Dot, int Rows, int Vectors>
struct RegisterTile {
  using Input = typename Dot::Input;
  using Weight = typename Dot::Weight;
  static constexpr int vector_weights = lanes * Dot::depth;
  static constexpr int step_weights = Vectors * vector_weights;
  static constexpr bool paired = requires { Dot::load_pair; };
  static constexpr bool grouped = requires { Dot::group; };
  static constexpr bool tall = Rows > short_rows&& lanes > 4;
  /// A short tile may lack its last patch, and then repeats the one before.
  static constexpr int fewest_rows = Rows == short_rows ? Rows - 1 : Rows;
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
  WEFT_INLINE void start(const PanelJob& job, int rows, int skipped = 0) {
    WEFT_UNROLL
    for (auto& row : sums) {
      WEFT_UNROLL
      for (int vector = 0; vector < Vectors; ++vector) row[vector] = Epilogue::start(job, skipped + vector);
    }
    if constexpr (sizeof(Input) == 1) {
      if (job.patch_offsets == nullptr) return;
      WEFT_UNROLL
      for (int row = 0; row < Rows; ++row) {
        WEFT_UNROLL
        for (auto& sum : sums[row]) sum -= broadcast(job.patch_offsets[std::min(row, rows - 1)]);
      }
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
  WEFT_INLINE void add_stretches(const PanelJob& job, const std::byte* upcoming) {
    const auto* weights = reinterpret_cast<const Weight*>(job.weights);
    regroup();
    for (const Index stretch : job.patches.stretches) {
      Index at = stretch / Index{sizeof(Input)};
      const Index end = at + job.steps * Dot::depth;
      if constexpr (grouped) {
        constexpr int stride = Dot::group * Dot::depth;
        for (; at + stride <= end; at += stride, weights += Dot::group * step_weights) add_group(at, weights);
      } else if constexpr (tall) {
        for (; at < end - Dot::depth; at += 2 * Dot::depth, weights += 2 * step_weights) {
          add_step(at, weights);
          add_step(at + Dot::depth, weights + step_weights);
          if constexpr (prefetches) WEFT_PREFETCH(std::exchange(upcoming, upcoming + line_bytes));
        }
      }
      for (; at < end; at += Dot::depth, weights += step_weights) add_step(at, weights);
    }
    regroup();
  }

  /// Without masks, a partial store is long, so the rows then share one copy of it.
  template <class Epilogue>
  WEFT_INLINE void finish(const Epilogue& epilogue, PixelWalk<std::byte>& output, int rows, int columns) {
    using Output = typename Epilogue::Output;
    constexpr bool masks = lanes == max_lanes;
    if (masks || columns == Vectors * lanes) [[likely]] {
      WEFT_UNROLL
      for (int row = 0; row < Rows; ++row) {
        if (row < fewest_rows || row < rows)
          epilogue.finish(output.next<Output>(), sums[row], masks ? columns : Vectors * lanes);
      }
    } else {
      typename Dot::Sum spilled[Rows][Vectors];
      WEFT_UNROLL
      for (int sum = 0; sum < Rows * Vectors; ++sum)
        spilled[sum / Vectors][sum % Vectors] = sums[sum / Vectors][sum % Vectors];
      for (int row = 0; row < rows; ++row) epilogue.finish(output.next<Output>(), spilled[row], columns);
    }
  }
};

/// Multiplies as many tiles of `Rows` patches as leave the job `kept` or more, and moves it past them.
template <class Dot, class Epilogue, int Rows, int Vectors>
WEFT_NOINLINE void multiply_tiles(PanelJob& job, Index kept = 0) {
  using Sums = RegisterTile<Dot, Rows, Vectors>;
  const auto tile_bytes =
      static_cast<std::size_t>(job.steps / 2) * job.patches.stretches.size() * Sums::line_bytes;
  for (; job.patches.count >= kept + Sums::fewest_rows; job.patches.count -= Rows) {
    const int rows = job.patches.count >= Rows ? Rows : Sums::fewest_rows;
    Sums tile;
    auto input = job.patches.walk;
    WEFT_UNROLL
    for (int row = 0; row < Rows; ++row) {
      tile.patches[row] = row < Sums::fewest_rows || row < rows
                              ? input.template next<const typename Dot::Input>()
                              : tile.patches[Sums::fewest_rows - 1];
    }
    job.patches.walk.column = input.column;
    job.patches.walk.offset = input.offset;
    tile.template start<Epilogue>(job, rows);
    if (sizeof(typename Dot::Input) == 1 && job.patch_offsets != nullptr) job.patch_offsets += rows;

    const bool ahead = Sums::prefetches && job.upcoming.size() >= tile_bytes;
    tile.add_stretches(job, ahead ? job.upcoming.data() : job.weights);
    if (ahead) job.upcoming = job.upcoming.subspan(tile_bytes);

    auto output = job.output;
    tile.finish(Epilogue(job), output, rows, job.columns);
    job.output.column = output.column;
    job.output.offset = output.offset;
  }
}

/// The matrix-vector kernel: one patch by `Panels` panels at a time, for as long as the job has that many.
/// A single panel has too few sums to hide the latency of a multiply-add.
template <class Dot, class Epilogue, int Vectors, int Panels>
WEFT_NOINLINE void multiply_across(PanelJob& job) {
  using Sums = RegisterTile<Dot, 1, Vectors>;
  using Input = typename Dot::Input;
  using Output = typename Epilogue::Output;
  constexpr int columns = Vectors * lanes;
  const Index panel_weights = job.steps * std::ssize(job.patches.stretches) * Sums::step_weights;
  const auto* weights = reinterpret_cast<const typename Dot::Weight*>(job.weights);
  for (; job.panels >= Panels; job.panels -= Panels, weights += (Panels - 1) * panel_weights) {
    Sums tiles[Panels];
    WEFT_UNROLL
    for (int panel = 0; panel < Panels; ++panel) {
      tiles[panel].patches[0] = reinterpret_cast<const Input*>(job.patches.walk.origin);
      tiles[panel].template start<Epilogue>(job, 1, panel * Vectors);
      tiles[panel].regroup();
    }
    for (const Index stretch : job.patches.stretches) {
      Index at = stretch / Index{sizeof(Input)};
      for (const Index end = at + job.steps * Dot::depth; at < end; at += Dot::depth) {
        WEFT_UNROLL
        for (int panel = 0; panel < Panels; ++panel)
          tiles[panel].add_step(at, weights + panel * panel_weights);
        weights += Sums::step_weights;
      }
    }
    WEFT_UNROLL
    for (Sums& tile : tiles) {
      tile.regroup();
      Epilogue(job).finish(reinterpret_cast<Output*>(job.output.origin), tile.sums[0], columns);
      job.output.origin += columns * sizeof(Output);
      if (job.biases != nullptr) job.biases += columns;
      if (job.offsets != nullptr) job.offsets += columns;
      if (job.scales != nullptr) job.scales += columns;
    }
  }
  job.weights = reinterpret_cast<const std::byte*>(weights);
}

inline constexpr int widest_panel = tile_rows.size();

/// Tall tiles, then short ones, then single patches. Seven or eight patches go faster as two short tiles.
template <class Dot, class Epilogue, int Vectors>
void multiply_panel(const PanelJob& whole) {
  constexpr int rows = requires { Dot::load_pair; }
  ? tile_rows[Vectors - 1] / 2 * 2 : tile_rows[Vectors - 1];
  PanelJob job = whole;
  if constexpr (Vectors == widest_panel) {
    constexpr int sums_in_flight = 8;
    if (job.panels > 1) {
      multiply_across<Dot, Epilogue, Vectors, sums_in_flight / Vectors>(job);
      return multiply_across<Dot, Epilogue, Vectors, 1>(job);
    }
  }
  if constexpr (rows > short_rows) {
    const Index last = rows + job.patches.count % rows;
    const Index kept = rows < 2 * short_rows && (last + 1) / 2 == short_rows ? last : 0;
    if (job.patches.count >= rows) multiply_tiles<Dot, Epilogue, rows, Vectors>(job, kept);
  }
  if (job.patches.count >= short_rows - 1) multiply_tiles<Dot, Epilogue, short_rows, Vectors>(job);
  if (job.patches.count > 0) multiply_tiles<Dot, Epilogue, 1, Vectors>(job);
}
