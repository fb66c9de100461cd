// The panel kernel: it covers a job with register tiles, and stores them through an epilogue.

/// How far the tiles have come through a job.
struct TileCursor {
  Index patch;
  /// Of that patch, in its row of the walks.
  Index column;
  const std::byte* input;
  std::byte* output;
  /// The next weights to prefetch.
  std::uintptr_t upcoming;

  WEFT_INLINE void end_row(const PanelJob& job) {
    column = 0;
    input += job.patches.walk.gap;
    output += job.output.gap;
  }

  /// Moves past patches that lie in one row.
  WEFT_INLINE void advance(const PanelJob& job, Index count) {
    patch += count;
    input += count * job.patches.walk.step;
    output += count * job.output.step;
    if ((column += count) == job.patches.walk.width) end_row(job);
  }
};

/// Where the patches and the results of a tile lie, if not at even steps.
template <int Rows>
struct TilePlaces {
  const std::byte* inputs[Rows];
  std::byte* outputs[Rows];

  /// A tile that lacks patches repeats its last.
  WEFT_INLINE void take(const PanelJob& job, TileCursor& cursor, int rows) {
    TileCursor next = cursor;
    for (int row = 0; row < rows; ++row, next.advance(job, 1)) {
      inputs[row] = next.input;
      outputs[row] = next.output;
    }
    for (int row = rows; row < Rows; ++row) inputs[row] = inputs[rows - 1];
    cursor = next;
  }
};

template <int Vectors>
WEFT_INLINE void add_row(Floats (&sums)[Vectors], const std::byte* addends, int columns) {
  const auto* const values = reinterpret_cast<const float*>(addends);
  constexpr int last = Vectors - 1;
  WEFT_UNROLL
  for (int vector = 0; vector < last; ++vector) sums[vector] = sums[vector] + load(values + vector * lanes);
  const bool is_whole = lanes < max_lanes && columns == Vectors * lanes;
  const float* const rest = values + last * lanes;
  sums[last] = sums[last] + (is_whole ? load(rest) : load(rest, columns - last * lanes));
}

template <class Epilogue>
inline constexpr bool takes_addends = std::same_as<Epilogue, FloatEpilogue<float>>;

/// See `IntegerWeights`.
template <class Dot>
inline constexpr bool keeps_zero_point = std::integral<typename Dot::Input> &&
                                         sizeof(typename Dot::Weight) == 1;

/// Stores a whole tile at even steps.
template <int Rows, class Epilogue, class Sum, int Vectors>
WEFT_INLINE void finish_evenly(const PanelJob& job, Epilogue& epilogue, Sum (*sums)[Vectors],
                               std::byte* output, int columns) {
  using Output = typename Epilogue::Output;
  constexpr int together = std::same_as<Epilogue, ByteEpilogue> ? 4 / Vectors : 1;
  constexpr int joined_rows = together > 1 ? Rows / together * together : 0;
  const Index step = job.output.step;
  if constexpr (takes_addends<Epilogue>) {
    if (job.addends != nullptr) {
      WEFT_UNROLL
      for (int row = 0; row < Rows; ++row)
        add_row(sums[row], job.addends + (output - job.output.origin) + row * step, columns);
    }
  }
  if constexpr (joined_rows > 0) {
    WEFT_UNROLL
    for (int row = 0; row < joined_rows; row += together, output += together * step)
      epilogue.finish_together(reinterpret_cast<Output*>(output), step, sums + row, columns);
  }
  WEFT_UNROLL
  for (int row = joined_rows; row < Rows; ++row, output += step)
    epilogue.finish(reinterpret_cast<Output*>(output), sums[row], columns);
}

/// Stores any rows anywhere. Tiles of all heights share this, through memory.
template <class Epilogue, class Sum, int Vectors>
WEFT_NOINLINE void finish_singly(const PanelJob& job, Index patch, Sum (*sums)[Vectors],
                                 std::span<std::byte* const> outputs) {
  Epilogue epilogue(job, patch);
  for (std::byte* const output : outputs) {
    Sum row[Vectors];
    WEFT_UNROLL
    for (int vector = 0; vector < Vectors; ++vector) row[vector] = (*sums)[vector];
    ++sums;
    if constexpr (takes_addends<Epilogue>) {
      if (job.addends != nullptr) add_row(row, job.addends + (output - job.output.origin), job.columns);
    }
    epilogue.finish(reinterpret_cast<typename Epilogue::Output*>(output), row, job.columns);
  }
}

/// `outputs` has the place of each row, unless the tile is `even`. Without masks, a partial store is long, so
/// that too goes the slow way.
template <class Epilogue, class Dot, int Rows, int Vectors>
WEFT_INLINE void finish_tile(const PanelJob& job, RegisterTile<Dot, Rows, Vectors>& tile,
                             const TileCursor& first, bool even, std::span<std::byte*> outputs) {
  constexpr bool masks = lanes == max_lanes;
  if constexpr (keeps_zero_point<Dot>) {
    if (job.patch_offsets != nullptr)
      tile.subtract(job.patch_offsets + first.patch, static_cast<int>(outputs.size()));
  }
  if (even && (masks || job.columns == Vectors * lanes)) [[likely]] {
    Epilogue epilogue(job, first.patch);
    return finish_evenly<Rows>(job, epilogue, tile.sums, first.output, masks ? job.columns : Vectors * lanes);
  }
  for (std::size_t row = 0; even && row < Rows; ++row) outputs[row] = first.output + row * job.output.step;
  typename Dot::Sum spilled[Rows][Vectors];
  WEFT_UNROLL
  for (int sum = 0; sum < Rows * Vectors; ++sum)
    spilled[sum / Vectors][sum % Vectors] = tile.sums[sum / Vectors][sum % Vectors];
  finish_singly<Epilogue>(job, first.patch, spilled, outputs);
}

/// The sums of a narrow dot, as those of an ordinary one.
template <class Epilogue, class Dot, int Rows, int Vectors>
WEFT_INLINE auto join_halves(const PanelJob& job, const RegisterTile<Dot, Rows, Vectors>& halves) {
  RegisterTile<typename Dot::Wide, Rows, 1> tile;
  tile.template start<Epilogue>(job);
  WEFT_UNROLL
  for (int row = 0; row < Rows; ++row)
    tile.sums[row][0] += Dot::join(halves.sums[row][0], halves.sums[row][Vectors - 1]);
  return tile;
}

/// The fewest patches for which a tile is quicker than smaller ones. A single patch of floats waits for each
/// multiply-add, and so takes as long as a short tile.
template <class Dot>
constexpr int fewest_patches(int rows) {
  if (rows == short_rows) return std::same_as<typename Dot::Sum, Floats> ? 2 : 3;
  return rows == short_rows + 2 ? rows - 1 : rows;
}

/// Multiplies as many tiles of `Rows` patches as leave the job `kept` or more. The last may lack some.
template <class Dot, class Epilogue, int Rows, int Vectors>
WEFT_NOINLINE void multiply_tiles(const PanelJob& job, TileCursor& cursor, Index kept = 0) {
  using Sums = RegisterTile<Dot, Rows, Vectors>;
  using Input = typename Dot::Input;
  constexpr int fewest_rows = fewest_patches<Dot>(Rows);
  const Index last_start = job.patches.count - kept - fewest_rows;
  const std::size_t tile_bytes =
      static_cast<std::size_t>(job.steps) / 2 * job.patches.stretches.size() * Sums::line_bytes;
  const auto upcoming_end = reinterpret_cast<std::uintptr_t>(job.upcoming.data() + job.upcoming.size());
  while (cursor.patch <= last_start) {
    const TileCursor first = cursor;
    const int rows =
        fewest_rows < Rows ? static_cast<int>(std::min<Index>(job.patches.count - first.patch, Rows)) : Rows;
    const bool in_one_row = Rows == 1 || (rows == Rows && first.column + Rows <= job.patches.walk.width);
    Sums tile;
    TilePlaces<Rows> places;
    if (in_one_row) [[likely]] {
      WEFT_UNROLL
      for (int row = 0; row < Rows; ++row)
        tile.patches[row] = reinterpret_cast<const Input*>(first.input + row * job.patches.walk.step);
      cursor.advance(job, Rows);
    } else {
      places.take(job, cursor, rows);
      WEFT_UNROLL
      for (int row = 0; row < Rows; ++row)
        tile.patches[row] = reinterpret_cast<const Input*>(places.inputs[row]);
    }
    const bool ahead = Sums::prefetches && first.upcoming < upcoming_end;
    if (ahead) cursor.upcoming += tile_bytes;
    tile.template start<Epilogue>(job);
    tile.add_stretches(job, ahead ? first.upcoming : reinterpret_cast<std::uintptr_t>(job.weights));

    const bool even = in_one_row || (rows == Rows && job.output.gap == 0);
    const std::span<std::byte*> outputs(places.outputs, rows);
    if constexpr (NarrowDot<Dot>) {
      auto joined = join_halves<Epilogue>(job, tile);
      finish_tile<Epilogue>(job, joined, first, even, outputs);
    } else {
      finish_tile<Epilogue>(job, tile, first, even, outputs);
    }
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
      tiles[panel].template start<Epilogue>(job, panel * Vectors);
      if constexpr (keeps_zero_point<Dot>) {
        if (job.patch_offsets != nullptr) tiles[panel].subtract(job.patch_offsets, 1);
      }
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
      if constexpr (takes_addends<Epilogue>) {
        if (job.addends != nullptr)
          add_row(tile.sums[0], std::exchange(job.addends, job.addends + columns * sizeof(float)), columns);
      }
      Epilogue(job, 0).finish(reinterpret_cast<Output*>(job.output.origin), tile.sums[0], columns);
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
void multiply_panel(const PanelJob& job) {
  constexpr int rows = requires { Dot::load_pair; }
  ? tile_rows[Vectors - 1] / 2 * 2 : tile_rows[Vectors - 1];
  if constexpr (Vectors == widest_panel) {
    constexpr int sums_in_flight = 8;
    if (job.panels > 1) {
      PanelJob rest = job;
      multiply_across<Dot, Epilogue, Vectors, sums_in_flight / Vectors>(rest);
      return multiply_across<Dot, Epilogue, Vectors, 1>(rest);
    }
  }
  TileCursor cursor{0, 0, job.patches.walk.origin, job.output.origin,
                    reinterpret_cast<std::uintptr_t>(job.upcoming.data())};
  if constexpr (rows > short_rows) {
    const Index last = rows + job.patches.count % rows;
    const Index kept = rows < 2 * short_rows && (last + 1) / 2 == short_rows ? last : 0;
    if (job.patches.count >= fewest_patches<Dot>(rows))
      multiply_tiles<Dot, Epilogue, rows, Vectors>(job, cursor, kept);
  }
  if (job.patches.count - cursor.patch >= fewest_patches<Dot>(short_rows))
    multiply_tiles<Dot, Epilogue, short_rows, Vectors>(job, cursor);
  if (job.patches.count > cursor.patch) multiply_tiles<Dot, Epilogue, 1, Vectors>(job, cursor);
}
