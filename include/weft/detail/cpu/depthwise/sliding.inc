// The kernels for 3x3 and 5x5 windows, whose weights stay in registers. A lane is a channel.

/// Multiplies a column of a window by a column of the filter, with one FMA for each row.
template <class T, int Size>
struct FloatColumns {
  using Element = T;
  using Sum = Floats;
  static constexpr int size = Size;

  struct Column {
    Floats rows[Size];
  };

  Floats weights[Size * Size];
  Floats start;
  Column padding;

  WEFT_INLINE FloatColumns(const DepthwiseJob& job, Index vector, const ChannelEpilogue<T>& epilogue)
      : start(epilogue.float_start()) {
    WEFT_UNROLL
    for (int tap = 0; tap < Size * Size; ++tap)
      weights[tap] = load(static_cast<const float*>(job.weights) + (vector * Size * Size + tap) * lanes);
    WEFT_UNROLL
    for (Floats& value : padding.rows) value = broadcast(static_cast<float>(job.padding));
  }

  WEFT_INLINE Column read(const T* const (&rows)[Size]) const {
    Column column;
    WEFT_UNROLL
    for (int row = 0; row < Size; ++row) column.rows[row] = load_floats(rows[row]);
    return column;
  }

  WEFT_INLINE Floats add(Floats sum, const Column& column, int tap) const {
    WEFT_UNROLL
    for (int row = 0; row < Size; ++row) sum = fma(column.rows[row], weights[row * Size + tap], sum);
    return sum;
  }
};

/// The same for a 3x3 filter of bytes, with a dot product: each lane holds a column's three bytes. A weight
/// that its zero point takes beyond int8 is the sum of two `Parts`.
template <class Dot, int Parts>
struct DotColumns {
  using Element = std::uint8_t;
  using Sum = Ints;
  using Column = Ints;
  static constexpr int size = 3;

  Ints weights[Parts * size];
  Ints start;
  Ints flip;
  Ints padding;

  WEFT_INLINE DotColumns(const DepthwiseJob& job, Index vector, const ChannelEpilogue<Element>& epilogue)
      : start(epilogue.integer_start()),
        flip(repeat_byte(job.flips_input ? 0x80 : 0)),
        padding(repeat_byte(job.padding)) {
    WEFT_UNROLL
    for (int index = 0; index < Parts * size; ++index)
      weights[index] =
          load(static_cast<const std::int32_t*>(job.weights) + (vector * Parts * size + index) * lanes);
  }

  WEFT_INLINE Ints read(const Element* const (&rows)[size]) const { return Dot::interleave(rows) ^ flip; }

  WEFT_INLINE Ints add(Ints sum, Ints column, int tap) const {
    WEFT_UNROLL
    for (int part = 0; part < Parts; ++part) sum = Dot::add_lanes(sum, column, weights[part * size + tap]);
    return sum;
  }
};

/// Slides a square window along a strip. Each column of the input is loaded once, and added to all the
/// outputs whose windows hold it; those wait in `pending_`, the next to be complete first.
template <class Columns, int Stride>
class SlidingWindow {
  using T = typename Columns::Element;
  static constexpr int size = Columns::size;

 public:
  WEFT_INLINE SlidingWindow(const DepthwiseStrip& strip, Index channel)
      : offset_(channel), step_(strip.step), column_(strip.first_column), columns_(strip.columns) {
    WEFT_UNROLL
    for (int row = 0; row < size; ++row) rows_[row] = reinterpret_cast<const T*>(strip.rows[row]);
  }

  /// Outputs whose new columns all exist go in turns of as many as wait, which then never change registers.
  WEFT_INLINE void run(const Columns& filter, const ChannelEpilogue<T>& epilogue, T* output, Index count) {
    WEFT_UNROLL
    for (auto& sum : pending_) sum = filter.start;
    feed<0, size - Stride, true>(filter);
    if (column_ >= 0 && turn > 0) {
      const Index last_column = std::min(columns_, column_ + count * Stride) - turn * Stride;
      for (; column_ <= last_column; column_ += turn * Stride, count -= turn) {
        WEFT_UNROLL
        for (int index = 0; index < turn; ++index, output += step_) complete<false>(filter, epilogue, output);
      }
    }
    for (; count > 0; --count, output += step_) complete<true>(filter, epilogue, output);
  }

 private:
  static constexpr int waiting = (size - 1) / Stride + 1;
  /// A larger window has enough arithmetic to hide its tests.
  static constexpr int turn = size == 3 && lanes > 4 ? waiting : 0;

  template <bool Tested>
  WEFT_INLINE void complete(const Columns& filter, const ChannelEpilogue<T>& epilogue, T* output) {
    feed<size - Stride, size, Tested>(filter);
    epilogue.write(output, pending_[0]);
    WEFT_UNROLL
    for (int index = 1; index < waiting; ++index) pending_[index - 1] = pending_[index];
    pending_[waiting - 1] = filter.start;
  }

  /// Takes the next columns, which meet the taps from `Tap` up to `End` of the first pending output.
  template <int Tap, int End, bool Tested>
  WEFT_INLINE void feed(const Columns& filter) {
    if constexpr (Tap < End) {
      typename Columns::Column column = filter.padding;
      if (!Tested || static_cast<std::uint64_t>(column_++) < static_cast<std::uint64_t>(columns_))
          [[likely]] {
        const T* pixels[size];
        WEFT_UNROLL
        for (int row = 0; row < size; ++row) pixels[row] = rows_[row] + offset_;
        column = filter.read(pixels);
        offset_ += step_;
      }
      WEFT_UNROLL
      for (int index = 0; index <= Tap / Stride; ++index)
        pending_[index] = filter.add(pending_[index], column, Tap - index * Stride);
      feed<Tap + 1, End, Tested>(filter);
    }
  }

  typename Columns::Sum pending_[waiting];
  const T* rows_[size];
  Index offset_;
  Index step_;
  Index column_;
  Index columns_;
};

template <class Columns, int Stride>
WEFT_NOINLINE void slide_vector(const DepthwiseJob& job, Index vector) {
  using T = typename Columns::Element;
  const Index channel = first_channel(vector, lanes, job.channels);
  const ChannelEpilogue<T> epilogue(job, channel);
  const Columns filter(job, vector, epilogue);
  for (const DepthwiseStrip& strip : job.strips) {
    SlidingWindow<Columns, Stride>(strip, channel)
        .run(filter, epilogue, reinterpret_cast<T*>(strip.output) + channel, strip.outputs);
  }
}

/// For a square window and at least one vector of channels, on the job's strips.
template <class Columns, int Stride>
void depthwise_sliding(const DepthwiseJob& job) {
  for (Index vector = 0; vector * lanes < job.channels; ++vector) slide_vector<Columns, Stride>(job, vector);
}
