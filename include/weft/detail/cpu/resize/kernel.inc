// Bilinear resizing of a strip of the output. See resize.hpp.

/// 8-bit data is blended exactly in int32, and the rest in float.
template <class T>
using Blend = std::conditional_t<sizeof(T) == 1, std::int32_t, float>;

template <class T>
struct BlendWeights {
  using Vector = decltype(broadcast(Blend<T>{}));

  Vector first;
  Vector second;

  WEFT_INLINE explicit BlendWeights(const BlendTap& tap) {
    if constexpr (sizeof(T) == 1) {
      first = broadcast(ResizeAxis::whole_weight - tap.integer_weight);
      second = broadcast(tap.integer_weight);
    } else {
      first = broadcast(1 - tap.weight);
      second = broadcast(tap.weight);
    }
  }

  WEFT_INLINE Vector operator()(Vector a, Vector b) const { return a * first + b * second; }
};

template <class T, class Count>
WEFT_INLINE auto load_centered(const T* source, Count count, Ints zero_point) {
  if constexpr (!std::integral<T>) {
    return load(source, count);
  } else if constexpr (sizeof(T) == 1) {
    return load(source, count) - zero_point;
  } else {
    return to_floats(load(source, count) - zero_point);
  }
}

/// Blends one input row to the strip's columns. Vectors run on past a pixel's end, and the next pixel then
/// overwrites the excess, so `target` needs a vector of slack.
template <class T>
void blend_columns(const BilinearPlan& plan, const ResizeStrip& strip, Index row, Blend<T>* target) {
  const Index channels = plan.input.channels;
  const Index start = row * plan.input.width() * channels;
  const Index room = plan.input.batch * plan.input.pixels() * channels - start;
  const T* source = static_cast<const T*>(strip.input) + start;
  const Ints zero_point = broadcast(plan.input_zero_point);
  const BlendTap* tap = &plan.columns[strip.first_element / channels];
  for (Index channel = strip.first_element % channels, left = strip.elements; left > 0; channel = 0, ++tap) {
    const Index size = std::min(channels - channel, left);
    const Index first = tap->first * channels + channel;
    const Index second = tap->second * channels + channel;
    const BlendWeights<T> blend(*tap);
    const auto blend_vector = [&](Index at, auto count) {
      store(target + at, blend(load_centered(source + first + at, count, zero_point),
                               load_centered(source + second + at, count, zero_point)));
    };
    Index at = 0;
    for (const Index whole = std::min(size, room - second - lanes + 1); at < whole; at += lanes)
      blend_vector(at, Full{});
    if (at < size) blend_vector(at, static_cast<int>(size - at));
    target += size;
    left -= size;
  }
}

/// Strips cut the output's rows short, so it asks for the same part of the next row, `row_bytes` ahead.
template <class T>
WEFT_FLATTEN void blend_rows(const BilinearPlan& plan, const BlendTap& tap,
                             const std::array<Blend<T>*, 2>& rows, Index size, T* target, Index row_bytes) {
  const Blend<T>* top = rows[0];
  const Blend<T>* bottom = rows[1];
  const BlendWeights<T> blend(tap);
  const Floats scale = broadcast(plan.scale);
  const auto blended = [&](Index at) { return to_floats(blend(load(top + at), load(bottom + at))); };
  Index done = 0;
  if constexpr (sizeof(T) == 1) {  // bytes are rounded four vectors at a time
    const ByteRounding round(plan.rounding, std::is_signed_v<T>);
    for (; done + 4 * lanes <= size; done += 4 * lanes) {
      const Floats steps[] = {blended(done) * scale, blended(done + lanes) * scale,
                              blended(done + 2 * lanes) * scale, blended(done + 3 * lanes) * scale};
      prefetch_ahead(target + done, row_bytes);
      round.store(reinterpret_cast<std::uint8_t*>(target + done), steps, 4 * lanes);
    }
  }
  const VectorRounding round(plan.rounding);
  for_each_vector(size - done, [&](Index offset, auto count) {
    const Index at = done + offset;
    prefetch_ahead(target + at, row_bytes);
    if constexpr (std::integral<T>) {
      store(target + at, round(blended(at) * scale), count);
    } else {
      store(target + at, blended(at), count);
    }
  });
}

/// Keeps the two blended input rows from one output row to the next.
template <class T>
void resize_bilinear(const BilinearPlan& plan, const ResizeStrip& strip) {
  alignas(cache_line) Blend<T> buffers[2][ResizeStrip::most_elements + max_lanes];
  std::array<Blend<T>*, 2> rows{buffers[0], buffers[1]};
  std::array<Index, 2> held{-1, -1};
  for (Blend<T>* row : rows) store(row + strip.elements, broadcast(Blend<T>{}));
  const Index height = std::ssize(plan.rows);
  const Index row_elements = std::ssize(plan.columns) * plan.input.channels;
  for (Index row = strip.first_row; row < strip.last_row; ++row) {
    const BlendTap& tap = plan.rows[row % height];
    const Index image_start = row / height * plan.input.height();
    const std::array needed{image_start + tap.first, image_start + tap.second};
    if (held[0] != needed[0] && held[1] == needed[0]) {
      std::swap(rows[0], rows[1]);
      std::swap(held[0], held[1]);
    }
    for (std::size_t side = 0; side < rows.size(); ++side) {
      if (held[side] != needed[side]) blend_columns<T>(plan, strip, needed[side], rows[side]);
    }
    held = needed;
    blend_rows(plan, tap, rows, strip.elements,
               static_cast<T*>(strip.output) + row * row_elements + strip.first_element,
               row_elements * Index{sizeof(T)});
  }
}
