// The depthwise micro-kernels. A lane is a channel.

/// Finishes the sums of one vector of channels. 8-bit data may be summed as floats, which is exact.
template <class T>
class ChannelEpilogue {
 public:
  WEFT_INLINE ChannelEpilogue(const DepthwiseJob& job, Index channel)
      : start_(load(job.starts + channel)),
        low_(broadcast(job.limits.min)),
        high_(broadcast(job.limits.max)),
        rest_(quantized ? load(job.rests + channel) : low_),
        scale_(quantized ? load(job.scales + channel) : low_),
        zero_point_(broadcast(job.zero_point)) {}

  WEFT_INLINE Floats float_start() const { return start_; }
  WEFT_INLINE Ints integer_start() const { return truncate_to_ints(start_) + truncate_to_ints(rest_); }

  template <class Count = Full>
  WEFT_INLINE void write(T* target, Floats sum, Count count = {}) const {
    if constexpr (quantized) {
      write_steps(target, (sum + rest_) * scale_, count);
    } else {
      store(target, clamp(sum, low_, high_), count);
    }
  }

  template <class Count = Full>
  WEFT_INLINE void write(T* target, Ints sum, Count count = {}) const {
    write_steps(target, to_floats(sum) * scale_, count);
  }

 private:
  static constexpr bool quantized = std::is_integral_v<T>;

  template <class Count>
  WEFT_INLINE void write_steps(T* target, Floats steps, Count count) const {
    store_low_bytes(reinterpret_cast<std::uint8_t*>(target),
                    round_to_ints(clamp(steps, low_, high_)) + zero_point_, count);
  }

  Floats start_;
  Floats low_;
  Floats high_;
  Floats rest_;
  Floats scale_;
  Ints zero_point_;
};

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

/// The same for a 3x3 filter of int8 weights, with one dot product: each lane holds a column's three bytes.
template <class Dot>
struct DotColumns {
  using Element = std::uint8_t;
  using Sum = Ints;
  using Column = Ints;
  static constexpr int size = 3;

  Ints weights[size];
  Ints start;
  Ints flip;
  Ints padding;

  WEFT_INLINE DotColumns(const DepthwiseJob& job, Index vector, const ChannelEpilogue<Element>& epilogue)
      : start(epilogue.integer_start()),
        flip(repeat_byte(job.flips_input ? 0x80 : 0)),
        padding(repeat_byte(job.padding)) {
    WEFT_UNROLL
    for (int tap = 0; tap < size; ++tap)
      weights[tap] = load(static_cast<const std::int32_t*>(job.weights) + (vector * size + tap) * lanes);
  }

  WEFT_INLINE Ints read(const Element* const (&rows)[size]) const { return Dot::interleave(rows) ^ flip; }
  WEFT_INLINE Ints add(Ints sum, Ints column, int tap) const {
    return Dot::add_lanes(sum, column, weights[tap]);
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
      : column_(strip.first_column), columns_(static_cast<std::uint64_t>(strip.columns)) {
    WEFT_UNROLL
    for (int row = 0; row < size; ++row) {
      next_[row] = reinterpret_cast<const T*>(strip.rows[row]) + channel;
      steps_[row] = strip.steps[row];
    }
  }

  WEFT_INLINE void run(const Columns& filter, const ChannelEpilogue<T>& epilogue, T* output, Index step,
                       Index count) {
    WEFT_UNROLL
    for (auto& sum : pending_) sum = filter.start;
    feed<0, size - Stride>(filter);
    for (; count > 0; --count, output += step) {
      feed<size - Stride, size>(filter);
      epilogue.write(output, pending_[0]);
      WEFT_UNROLL
      for (int index = 1; index < waiting; ++index) pending_[index - 1] = pending_[index];
      pending_[waiting - 1] = filter.start;
    }
  }

 private:
  static constexpr int waiting = (size - 1) / Stride + 1;

  /// Takes the next columns, which meet the taps from `Tap` up to `End` of the first pending output.
  template <int Tap, int End>
  WEFT_INLINE void feed(const Columns& filter) {
    if constexpr (Tap < End) {
      typename Columns::Column column = filter.padding;
      if (static_cast<std::uint64_t>(column_++) < columns_) [[likely]] {
        column = filter.read(next_);
        WEFT_UNROLL
        for (int row = 0; row < size; ++row) next_[row] += steps_[row];
      }
      WEFT_UNROLL
      for (int index = 0; index <= Tap / Stride; ++index)
        pending_[index] = filter.add(pending_[index], column, Tap - index * Stride);
      feed<Tap + 1, End>(filter);
    }
  }

  typename Columns::Sum pending_[waiting];
  const T* next_[size];
  Index steps_[size];
  Index column_;
  std::uint64_t columns_;
};

template <class Columns, int Stride>
WEFT_NOINLINE void slide_vector(const DepthwiseJob& job, Index vector) {
  using T = typename Columns::Element;
  const Index channel = first_channel(vector, lanes, job.channels);
  const ChannelEpilogue<T> epilogue(job, channel);
  const Columns filter(job, vector, epilogue);
  for (const DepthwiseStrip& strip : job.strips) {
    SlidingWindow<Columns, Stride>(strip, channel)
        .run(filter, epilogue, reinterpret_cast<T*>(strip.output) + channel, strip.output_step,
             strip.outputs);
  }
}

/// For a square window and at least one vector of channels, on the job's strips.
template <class Columns, int Stride>
void depthwise_sliding(const DepthwiseJob& job) {
  for (Index vector = 0; vector * lanes < job.channels; ++vector) slide_vector<Columns, Stride>(job, vector);
}

/// For any window, on the job's one row. Integers are summed as integers: there may be too many for a float.
template <class T>
void depthwise_general(const DepthwiseJob& job) {
  const auto count = static_cast<int>(std::min<Index>(job.channels, lanes));
  for (Index vector = 0; vector * lanes < job.channels; ++vector) {
    const Index channel = first_channel(vector, lanes, job.channels);
    const ChannelEpilogue<T> epilogue(job, channel);
    for (Index position = 0; position < job.output_width; ++position) {
      const float* weights =
          static_cast<const float*>(job.weights) + vector * lanes * job.kernel_rows * job.across.kernel;
      Floats sum = epilogue.float_start();
      Ints exact_sum = epilogue.integer_start();
      for (Index row = 0; row < job.kernel_rows; ++row) {
        const auto* pixels = reinterpret_cast<const T*>(job.rows.at(row));
        for (Index tap = 0; tap < job.across.kernel; ++tap, weights += lanes) {
          const Index column = job.across.source(position, tap);
          Floats value = broadcast(static_cast<float>(job.padding));
          if (pixels != nullptr && column >= 0 && column < job.width) {
            const T* source = pixels + column * job.channels + channel;
            value = count == lanes ? load_floats(source) : load_floats(source, count);
          }
          sum = fma(value, load(weights), sum);
          exact_sum += truncate_to_ints(value * load(weights));
        }
      }
      T* target = reinterpret_cast<T*>(job.output) + position * job.channels + channel;
      if constexpr (std::is_integral_v<T>) {
        epilogue.write(target, exact_sum, count);
      } else {
        epilogue.write(target, sum, count);
      }
    }
  }
}

template <class Columns>
DepthwiseRoutine sliding_routine(const DepthwiseShape& shape, std::string_view name,
                                 DataType dot_input = DataType::none) {
  return {shape.stride == 1 ? depthwise_sliding<Columns, 1> : depthwise_sliding<Columns, 2>, lanes, name,
          true, dot_input};
}

template <class Dot>
DepthwiseRoutine dot_routine(const DepthwiseShape& shape) {
  return sliding_routine<DotColumns<Dot>>(shape, "depthwise 3x3 dot", data_type_of<typename Dot::Input>);
}

template <class T, class Dot>
DepthwiseRoutine depthwise_routine_on(const DepthwiseShape& shape) {
  const int size = shape.channels >= lanes ? shape.sliding_size : 0;
  if constexpr (sizeof(T) == 1 && requires { Dot::interleave; }) {
    if (size == 3 && shape.int8_weights) return dot_routine<Dot>(shape);
  }
  if constexpr (!std::same_as<T, half>) {
    if (size == 5) return sliding_routine<FloatColumns<T, 5>>(shape, "depthwise 5x5");
  }
  if (size == 3) return sliding_routine<FloatColumns<T, 3>>(shape, "depthwise 3x3");
  return {depthwise_general<T>, lanes, "depthwise"};
}

template <class T>
DepthwiseRoutine depthwise_routine(Features features, const DepthwiseShape& shape) {
  return visit_best_dot(LaneDots{}, features,
                        [&]<class Dot>(Dot) { return depthwise_routine_on<T, Dot>(shape); });
}

#if !WEFT_HEADER_ONLY
extern template DepthwiseRoutine depthwise_routine<float>(Features, const DepthwiseShape&);
extern template DepthwiseRoutine depthwise_routine<half>(Features, const DepthwiseShape&);
extern template DepthwiseRoutine depthwise_routine<std::int8_t>(Features, const DepthwiseShape&);
extern template DepthwiseRoutine depthwise_routine<std::uint8_t>(Features, const DepthwiseShape&);
#endif
