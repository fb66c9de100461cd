// See block_tiles.hpp.

inline constexpr int block_vectors = 2;
inline constexpr int block_rows = registers / 4;

/// Stands for a nibble dot where the inputs stay floats.
struct FloatNibbleDot {};

template <class Dot>
using BlockInput = std::conditional_t<std::same_as<Dot, FloatNibbleDot>, float, std::int8_t>;

template <class Input, class T>
WEFT_INLINE void stage_chunk(const T* source, int count, StagedChunk<Input>& chunk) {
  constexpr int vectors = Chunks::longest / lanes;
  Floats values[vectors];
  WEFT_UNROLL
  for (int vector = 0; vector < vectors; ++vector) {
    const int present = std::clamp(count - vector * lanes, 0, lanes);
    const T* const first = source + std::min(vector * lanes, count);
    values[vector] = count == Chunks::longest ? load(first) : load(first, present);
  }
  if constexpr (std::same_as<Input, float>) {
    Floats sum = broadcast(0.F);
    WEFT_UNROLL
    for (int vector = 0; vector < vectors; ++vector) {
      store(chunk.values + vector * lanes, values[vector]);
      sum = sum + values[vector];
    }
    chunk.deficit = -sum_of(sum);
  } else {
    // Magnitudes are compared as bits, so that a NaN is the largest.
    Ints magnitudes = broadcast(0);
    WEFT_UNROLL
    for (const Floats& vector : values) magnitudes = max(magnitudes, as_ints(abs(vector)));
    const auto largest = std::bit_cast<float>(max_of(magnitudes));
    const bool has_steps = is_finite(largest) && largest >= least_chunk_magnitude;
    const Floats inverse = broadcast(has_steps ? chunk_levels / largest : 0.F);
    Ints sum = broadcast(0);
    WEFT_UNROLL
    for (int vector = 0; vector < vectors; ++vector) {
      const Ints steps = has_steps ? round_to_ints(values[vector] * inverse) : broadcast(0);
      store(chunk.values + vector * lanes, steps);
      sum += steps;
    }
    chunk.scale = largest / chunk_levels;
    chunk.deficit = static_cast<float>(-sum_of(sum));
  }
}

template <class Input>
WEFT_FLATTEN void stage_chunks(const Chunks& chunks, const std::byte* row, DataType type, std::byte* staged) {
  auto* chunk = reinterpret_cast<StagedChunk<Input>*>(staged);
  for (Index block = 0; block < chunks.inputs; block += chunks.block_size) {
    const Index end = std::min(block + chunks.block_size, chunks.inputs);
    for (Index first = block; first < end; first += Chunks::longest, chunk += block_rows) {
      const auto count = static_cast<int>(std::min(end - first, Chunks::longest));
      if (type == DataType::float32) {
        stage_chunk(reinterpret_cast<const float*>(row) + first, count, *chunk);
      } else if constexpr (std::same_as<Input, float>) {
        stage_chunk(reinterpret_cast<const half*>(row) + first, count, *chunk);
      }
    }
  }
}

/// The sums of a record's nibbles with some rows' bytes.
template <class Dot, int Rows>
WEFT_INLINE void sum_chunk(const std::int32_t* words, Index steps, const StagedChunk<std::int8_t>* inputs,
                           Floats (&results)[Rows][block_vectors]) {
  const Ints low_nibbles = broadcast(0x0f0f0f0f);
  Ints sums[Rows][block_vectors];
  WEFT_UNROLL
  for (int sum = 0; sum < Rows * block_vectors; ++sum)
    sums[sum / block_vectors][sum % block_vectors] = broadcast(0);
  for (Index at = 0; at < steps * Chunks::step; at += Chunks::step, words += block_vectors * lanes) {
    WEFT_UNROLL
    for (int part = 0; part < 2; ++part) {
      Ints nibbles[block_vectors];
      WEFT_UNROLL
      for (int vector = 0; vector < block_vectors; ++vector)
        nibbles[vector] =
            (part == 0 ? load(words + vector * lanes) : load(words + vector * lanes) >> 4) & low_nibbles;
      WEFT_UNROLL
      for (int row = 0; row < Rows; ++row) {
        const Ints bytes = broadcast(load_unaligned<std::int32_t>(inputs[row].values + at + 4 * part));
        WEFT_UNROLL
        for (int vector = 0; vector < block_vectors; ++vector)
          sums[row][vector] = Dot::add(sums[row][vector], nibbles[vector], bytes);
      }
    }
  }
  WEFT_UNROLL
  for (int sum = 0; sum < Rows * block_vectors; ++sum)
    results[sum / block_vectors][sum % block_vectors] =
        to_floats(Dot::widen(sums[sum / block_vectors][sum % block_vectors]));
}

/// The same with floats. A short tile keeps two sums for each result, to hide the latency of a multiply-add.
template <class Dot, int Rows>
WEFT_INLINE void sum_chunk(const std::int32_t* words, Index steps, const StagedChunk<float>* inputs,
                           Floats (&results)[Rows][block_vectors]) {
  constexpr int tile = Rows * block_vectors;
  constexpr int parts = Rows <= 2 ? 2 : 1;
  Floats sums[parts * tile];
  WEFT_UNROLL
  for (Floats& sum : sums) sum = broadcast(0.F);
  for (Index at = 0; at < steps * Chunks::step; at += Chunks::step, words += block_vectors * lanes) {
    WEFT_UNROLL
    for (int input = 0; input < Chunks::step; ++input) {
      Floats weights[block_vectors];
      WEFT_UNROLL
      for (int vector = 0; vector < block_vectors; ++vector)
        weights[vector] =
            to_floats((load(words + vector * lanes) >> (input % 4 * 8 + input / 4 * 4)) & broadcast(0xf));
      WEFT_UNROLL
      for (int index = 0; index < tile; ++index) {
        Floats& sum = sums[input % parts * tile + index];
        sum = fma(broadcast(inputs[index / block_vectors].values[at + input]), weights[index % block_vectors],
                  sum);
      }
    }
  }
  WEFT_UNROLL
  for (int index = 0; index < tile; ++index)
    results[index / block_vectors][index % block_vectors] =
        parts == 1 ? sums[index] : sums[index] + sums[(parts - 1) * tile + index];
}

/// Tiles of all heights share this, through memory.
WEFT_NOINLINE inline void store_block_rows(const BlockJob& job, IndexRange rows,
                                           const Floats (*totals)[block_vectors]) {
  for (Index row = rows.first; row < rows.last; ++row, ++totals) {
    for (int column = 0; column < job.columns; column += lanes) {
      const Floats results =
          clamp((*totals)[column / lanes], broadcast(job.activation.min), broadcast(job.activation.max));
      const Index at = row * job.format.columns + column;
      const int count = std::min(job.columns - column, lanes);
      if (job.type == DataType::float32) {
        store(reinterpret_cast<float*>(job.output) + at, results, count);
      } else {
        store(reinterpret_cast<half*>(job.output) + at, results, count);
      }
    }
  }
}

template <class Dot, int Rows>
WEFT_NOINLINE void multiply_block_tile(const BlockJob& job, Index first_row) {
  using Input = BlockInput<Dot>;
  constexpr Index prefetch_distance = 4096;
  const NibblePanels& format = job.format;
  const Index chunks = format.chunks.count();
  const Index steps = format.chunks.steps();
  const Index scales_offset = format.scales_offset();
  const Index zeros_offset = format.zeros_offset();
  const Index record_bytes = format.record_bytes();
  const auto* inputs = reinterpret_cast<const StagedChunk<Input>*>(job.inputs) +
                       first_row / block_rows * chunks * block_rows + first_row % block_rows;
  Floats totals[Rows][block_vectors];
  WEFT_UNROLL
  for (int sum = 0; sum < Rows * block_vectors; ++sum)
    totals[sum / block_vectors][sum % block_vectors] = load(job.biases + sum % block_vectors * lanes);

  const std::byte* record = job.panel;
  const Index last_plane = format.planes - 1;
  for (Index index = 0; index < chunks * format.planes; ++index, record += record_bytes) {
    if (first_row == 0) {  // later tiles find the panel in the cache
      WEFT_UNROLL
      for (int line = 0; line <= 4 * block_vectors * lanes / 16; ++line)
        prefetch_ahead(record, prefetch_distance + line * Index{cache_line});
    }
    Floats sums[Rows][block_vectors];
    sum_chunk<Dot>(reinterpret_cast<const std::int32_t*>(record), steps, inputs, sums);
    WEFT_UNROLL
    for (int vector = 0; vector < block_vectors; ++vector) {
      const Floats scale =
          format.has_half_scales
              ? load(reinterpret_cast<const half*>(record + scales_offset) + vector * lanes)
              : load(reinterpret_cast<const float*>(record + scales_offset) + vector * lanes);
      const Floats zero =
          format.has_zeros
              ? load_floats(reinterpret_cast<const std::uint8_t*>(record + zeros_offset) + vector * lanes)
              : broadcast(float{NibblePanels::usual_zero});
      WEFT_UNROLL
      for (int row = 0; row < Rows; ++row) {
        const Floats unit = std::same_as<Input, float> ? scale : scale * broadcast(inputs[row].scale);
        totals[row][vector] =
            fma(fma(zero, broadcast(inputs[row].deficit), sums[row][vector]), unit, totals[row][vector]);
      }
    }
    if ((index & last_plane) == last_plane) inputs += block_rows;
  }
  Floats results[Rows][block_vectors];
  WEFT_UNROLL
  for (int sum = 0; sum < Rows * block_vectors; ++sum)
    results[sum / block_vectors][sum % block_vectors] = totals[sum / block_vectors][sum % block_vectors];
  store_block_rows(job, {first_row, first_row + Rows}, results);
}

/// The tallest tiles, and then ones of half the height, and so on.
template <class Dot, int Rows = block_rows>
void multiply_block_rows(const BlockJob& job) {
  const Index done = Rows == block_rows ? 0 : job.rows / (2 * Rows) * (2 * Rows);
  for (Index row = done; row + Rows <= job.rows; row += Rows) multiply_block_tile<Dot, Rows>(job, row);
  if constexpr (Rows > 1) multiply_block_rows<Dot, Rows / 2>(job);
}

/// `Input` is float, or int8 for inputs that are quantised as they run.
template <class Input>
struct BlockMicroKernels {
  static BlockKernels best(Features features);
};

template <class Input>
BlockKernels BlockMicroKernels<Input>::best(Features features) {
  constexpr bool is_float = std::same_as<Input, float>;
  return visit_best_dot(std::conditional_t<is_float, TypeList<FloatNibbleDot>, NibbleDots>{}, features,
                        []<class Dot>(Dot) {
                          return BlockKernels{.name = is_float ? "blocks" : "blocks dynamic 8-bit",
                                              .width = block_vectors * lanes,
                                              .group_rows = block_rows,
                                              .chunk_bytes = sizeof(StagedChunk<Input>),
                                              .stage = stage_chunks<Input>,
                                              .multiply = multiply_block_rows<Dot>};
                        });
}

#if !WEFT_HEADER_ONLY
extern template struct BlockMicroKernels<float>;
extern template struct BlockMicroKernels<std::int8_t>;
#endif
