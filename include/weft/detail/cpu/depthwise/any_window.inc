// The kernel for any window and any number of channels.
//
// A vector holds neighbouring elements of a row. Those are the channels of one pixel or, where the stride is
// 1 and no window crosses the border, of a group of pixels, so that few channels still fill a vector. The
// weights wrap around from the last channel to the first, so those of any vector are one load.

/// The same vector of several groups of pixels, all in one row.
struct WindowTile {
  /// The first output pixel.
  Index pixel;
  int groups;
  Index group_pixels;
  /// The vector's first element in its group, that element's channel, and how many lanes are outputs.
  Index element;
  Index channel;
  int count;
};

/// Sums of floats or of 8-bit data, in registers. `Dot` is one of the target's `WordDots`.
template <class T, class Dot, int Groups>
struct WindowSums {
  using Vector = std::conditional_t<std::is_integral_v<T>, Ints, Floats>;
  using Weight = std::conditional_t<std::is_integral_v<T>, std::int32_t, float>;

  Vector sums[Groups];

  WEFT_INLINE explicit WindowSums(Vector start) {
    WEFT_UNROLL
    for (Vector& sum : sums) sum = start;
  }

  /// An integer weight is the lower half of its lane. A dot of word pairs then ignores the input's upper
  /// half.
  WEFT_INLINE void add(int group, Vector input, Vector weights) {
    if constexpr (!std::is_integral_v<T>) {
      sums[group] = fma(input, weights, sums[group]);
    } else if constexpr (Dot::depth == 2) {
      sums[group] = Dot::add(sums[group], input, weights);
    } else {
      sums[group] = sums[group] + input * (weights << 16 >> 16);
    }
  }
};

/// Sums of 16-bit data outgrow a lane, so they move to memory now and then.
template <int Groups>
struct WideTotals {
  static constexpr int safe_products = 256;  // of 2^15 by 255

  Index totals[Groups][lanes]{};
  int products = 0;

  WEFT_INLINE void take(Ints (&sums)[Groups]) {
    products = 0;
    WEFT_UNROLL
    for (int group = 0; group < Groups; ++group) {
      std::int32_t parts[lanes];
      store(parts, sums[group]);
      sums[group] = broadcast(0);
      for (int lane = 0; lane < lanes; ++lane) totals[group][lane] += parts[lane];
    }
  }

  WEFT_INLINE Floats plus(int group, const Index* offsets) const {
    float sums[lanes];
    for (int lane = 0; lane < lanes; ++lane)
      sums[lane] = static_cast<float>(totals[group][lane] + offsets[lane]);
    return load(sums);
  }
};

/// Not inlined, since it is long where there are no masks, and seldom needed.
template <class T>
WEFT_NOINLINE void copy_rest(T (&target)[lanes], const T* source, int count) {
  std::fill_n(std::copy_n(source, count, target), lanes - count, T{});
}

template <class T>
WEFT_INLINE auto load_rest(const T* source, int count) {
  if constexpr (lanes == max_lanes) return load(source, count);
  T rest[lanes];
  copy_rest(rest, source, count);
  return load(rest);
}

template <class T, class Dot, int Groups>
WEFT_NOINLINE void sum_tile(const DepthwiseJob& job, const WindowTile& tile) {
  using Sums = WindowSums<T, Dot, Groups>;
  using Vector = typename Sums::Vector;
  constexpr bool quantized = std::is_integral_v<T>;
  constexpr bool wide = std::same_as<T, std::int16_t>;
  const Index row_elements = job.width * job.channels;
  const Index output_step = tile.group_pixels * job.channels;
  const Index group_step = output_step * job.across.stride;
  const Index tap_step = job.across.dilation * job.channels;
  const Index first = job.across.source(tile.pixel, 0) * job.channels + tile.element;
  // Up to here, whole vectors of all the groups lie in the row. Lanes that are no outputs may hold anything.
  const Index last_whole = row_elements - lanes - (Groups - 1) * group_step;
  const Vector padding = broadcast(static_cast<typename Sums::Weight>(job.padding));

  const ChannelEpilogue<T> epilogue(job, tile.channel);
  Sums window(epilogue.start());
  [[maybe_unused]] std::conditional_t<wide, WideTotals<Groups>, Full> totals;
  for (Index row = 0; row < job.kernel_rows; ++row) {
    const auto* const source = reinterpret_cast<const T*>(job.rows.at(row));
    if (source == nullptr && !quantized) continue;
    const auto* weights = static_cast<const typename Sums::Weight*>(job.weights) + tile.channel +
                          row * job.across.kernel * job.padded_channels;
    const auto present = static_cast<std::uint64_t>(source != nullptr ? row_elements : 0);
    Index at = first;
    for (Index tap = 0; tap < job.across.kernel; ++tap, at += tap_step, weights += job.padded_channels) {
      const Vector weight = load(weights);
      if (at >= 0 && at <= last_whole && source != nullptr) [[likely]] {
        const T* input = source + at;
        WEFT_UNROLL
        for (int group = 0; group < Groups; ++group, input += group_step) {
          WEFT_OPAQUE(input);
          window.add(group, load(input), weight);
        }
      } else {
        Index element = at;
        WEFT_UNROLL
        for (int group = 0; group < Groups; ++group, element += group_step) {
          WEFT_OPAQUE(element);
          Vector input = padding;
          if (static_cast<std::uint64_t>(element) < present)
            input = element + lanes <= row_elements ? load(source + element)
                                                    : load_rest(source + element, tile.count);
          window.add(group, input, weight);
        }
      }
      if constexpr (wide) {
        if (++totals.products == totals.safe_products) totals.take(window.sums);
      }
    }
  }

  T* const target = reinterpret_cast<T*>(job.output) + tile.pixel * job.channels + tile.element;
  if constexpr (wide) {
    totals.take(window.sums);
    for (int group = 0; group < tile.groups; ++group)
      epilogue.write(target + group * output_step, totals.plus(group, job.wide_offsets + tile.channel),
                     tile.count);
  } else if (tile.count == lanes && tile.groups == Groups) {
    WEFT_UNROLL
    for (int group = 0; group < Groups; ++group)
      epilogue.write(target + group * output_step, window.sums[group]);
  } else {
    const Sums spilled = window;
    for (int group = 0; group < tile.groups; ++group)
      epilogue.write(target + group * output_step, spilled.sums[group], tile.count);
  }
}

/// Covers some pixels with tiles. The last overlaps the one before it, if there is one.
template <class T, class Dot>
void sum_pixels(const DepthwiseJob& job, IndexRange pixels, Index group_pixels) {
  constexpr int few_pixels = 3;
  const Index elements = group_pixels * job.channels;
  const Index groups = pixels.size() < few_pixels ? 1 : std::min<Index>(pixels.size(), window_tile_groups);
  const Index tile_pixels = groups * group_pixels;
  WindowTile tile{.pixel = 0,
                  .groups = static_cast<int>(groups),
                  .group_pixels = group_pixels,
                  .element = 0,
                  .channel = 0,
                  .count = static_cast<int>(std::min<Index>(elements, lanes))};
  for (Index pixel = pixels.first; pixel < pixels.last; pixel += tile_pixels) {
    tile.pixel = std::min(pixel, pixels.last - tile_pixels);
    for (Index vector = 0; vector * lanes < elements; ++vector) {
      tile.element = first_channel(vector, lanes, elements);
      tile.channel = static_cast<std::uint32_t>(tile.element) % static_cast<std::uint32_t>(job.channels);
      groups == 1 ? sum_tile<T, Dot, 1>(job, tile) : sum_tile<T, Dot, window_tile_groups>(job, tile);
    }
  }
}

/// Takes one pixel at a time, for pixels so far apart that those of a tile would compete for a few sets of
/// the cache. The channels are a multiple of a tile's.
inline void sum_channels(const DepthwiseJob& job) {
  constexpr int vectors = window_tile_groups;
  for (Index pixel = job.columns.first; pixel < job.columns.last; ++pixel) {
    for (Index channel = 0; channel < job.channels; channel += vectors * lanes) {
      Floats sums[vectors];
      WEFT_UNROLL
      for (int vector = 0; vector < vectors; ++vector)
        sums[vector] = ChannelEpilogue<float>(job, channel + vector * lanes).start();
      const float* weights = static_cast<const float*>(job.weights) + channel;
      for (Index row = 0; row < job.kernel_rows; ++row) {
        const auto* const source = reinterpret_cast<const float*>(job.rows.at(row));
        for (Index tap = 0; tap < job.across.kernel; ++tap, weights += job.padded_channels) {
          const Index column = job.across.source(pixel, tap);
          if (source == nullptr || column < 0 || column >= job.width) continue;
          const float* const input = source + column * job.channels + channel;
          WEFT_UNROLL
          for (int vector = 0; vector < vectors; ++vector)
            sums[vector] = fma(load(input + vector * lanes), load(weights + vector * lanes), sums[vector]);
        }
      }
      float* const target = reinterpret_cast<float*>(job.output) + pixel * job.channels + channel;
      const ChannelEpilogue<float> epilogue(job, channel);
      WEFT_UNROLL
      for (int vector = 0; vector < vectors; ++vector) epilogue.write(target + vector * lanes, sums[vector]);
    }
  }
}

/// On the job's columns of its one row.
template <class T, class Dot>
void depthwise_any_window(const DepthwiseJob& job) {
  if constexpr (std::same_as<T, float>) {
    constexpr Index competing_channels = 128;
    const bool competes = job.channels * job.across.stride % competing_channels == 0;
    if (competes && job.channels % (window_tile_groups * lanes) == 0) return sum_channels(job);
  }
  const IndexRange inner{std::max(job.inner.first, job.columns.first),
                         std::min(job.inner.last, job.columns.last)};
  if (job.group_pixels == 1 || inner.size() < window_tile_groups * job.group_pixels)
    return sum_pixels<T, Dot>(job, job.columns, 1);
  sum_pixels<T, Dot>(job, {job.columns.first, inner.first}, 1);
  sum_pixels<T, Dot>(job, inner, job.group_pixels);
  sum_pixels<T, Dot>(job, {inner.last, job.columns.last}, 1);
}
