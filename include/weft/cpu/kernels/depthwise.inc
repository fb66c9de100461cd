// The depthwise micro-kernels. A lane is a channel. 8-bit data is multiplied as floats, which is exact.

/// What one vector of channels needs around its products.
template <class T, class Count>
class ChannelVector {
 public:
  WEFT_INLINE ChannelVector(const DepthwiseJob& job, Index channel, Count count)
      : count_(count),
        channel_(channel),
        padding_(broadcast(job.padding)),
        start_(load(job.starts + channel)),
        low_(broadcast(job.limits.min)),
        high_(broadcast(job.limits.max)),
        rest_(quantized ? load(job.rests + channel) : low_),
        scale_(quantized ? load(job.scales + channel) : low_),
        zero_point_(broadcast(job.zero_point)) {}

  WEFT_INLINE Floats start() const { return start_; }
  WEFT_INLINE Floats padding() const { return padding_; }
  WEFT_INLINE Floats read(const T* channels) const { return load_floats(channels, count_); }

  /// Stores a sum that began as `start()`.
  WEFT_INLINE void write(T* pixel, Floats sum) const {
    if constexpr (quantized) {
      write_steps(pixel, (sum + rest_) * scale_);
    } else {
      store(pixel + channel_, clamp(sum, low_, high_), count_);
    }
  }

  /// Stores an integer sum that began as 0.
  WEFT_INLINE void write(T* pixel, Ints sum) const {
    write_steps(pixel, to_floats(sum + truncate_to_ints(start_) + truncate_to_ints(rest_)) * scale_);
  }

 private:
  static constexpr bool quantized = std::is_integral_v<T>;

  WEFT_INLINE void write_steps(T* pixel, Floats steps) const {
    store_low_bytes(reinterpret_cast<std::uint8_t*>(pixel + channel_),
                    round_to_ints(clamp(steps, low_, high_)) + zero_point_, count_);
  }

  Count count_;
  Index channel_;
  Floats padding_;
  Floats start_;
  Floats low_;
  Floats high_;
  Floats rest_;
  Floats scale_;
  Ints zero_point_;
};

/// Slides a square window along a row. Each column of the input is loaded once, and added to all the
/// outputs whose windows hold it; those wait in `pending_`, the next to be complete first.
template <class T, int Size, int Stride>
class SlidingWindow {
 public:
  /// Starts at the output `first` of an output row, to go on in steps of the dilation.
  WEFT_INLINE SlidingWindow(const DepthwiseJob& job, const DepthwiseRows& rows, Index channel, Index first)
      : column_(job.across.source(first, 0)),
        dilation_(job.across.dilation),
        width_(static_cast<std::uint64_t>(job.width)) {
    Index inside = column_;
    while (inside < 0) inside += dilation_;
    WEFT_UNROLL
    for (int row = 0; row < Size; ++row) {
      const T* pixels = rows.at<T>(row);
      next_[row] = pixels != nullptr ? pixels + inside * job.channels + channel
                                     : reinterpret_cast<const T*>(job.padding_lanes.data());
      steps_[row] = pixels != nullptr ? dilation_ * job.channels : 0;
    }
  }

  template <class Channels>
  WEFT_INLINE void run(const Channels& channels, const Floats (&weights)[Size][Size], T* output, Index step,
                       Index count) {
    WEFT_UNROLL
    for (Floats& sum : pending_) sum = channels.start();
    feed<0, Size - Stride>(channels, weights);
    for (Index done = 0; done < count; ++done) {
      feed<Size - Stride, Size>(channels, weights);
      channels.write(output + done * step, pending_[0]);
      WEFT_UNROLL
      for (int index = 0; index < waiting; ++index)
        pending_[index] = index + 1 < waiting ? pending_[(index + 1) % waiting] : channels.start();
    }
  }

 private:
  static constexpr int waiting = (Size - 1) / Stride + 1;

  /// Takes the next columns, which are taps `Tap` up to `End` of the first pending output.
  template <int Tap, int End, class Channels>
  WEFT_INLINE void feed(const Channels& channels, const Floats (&weights)[Size][Size]) {
    if constexpr (Tap < End) {
      Floats column[Size];
      WEFT_UNROLL
      for (Floats& value : column) value = channels.padding();
      if (static_cast<std::uint64_t>(column_) < width_) [[likely]] {
        WEFT_UNROLL
        for (int row = 0; row < Size; ++row)
          column[row] = channels.read(std::exchange(next_[row], next_[row] + steps_[row]));
      }
      column_ += dilation_;
      WEFT_UNROLL
      for (int row = 0; row < Size; ++row) {
        WEFT_UNROLL
        for (int index = 0; index <= Tap / Stride; ++index)
          pending_[index] = fma(column[row], weights[row][Tap - index * Stride], pending_[index]);
      }
      feed<Tap + 1, End>(channels, weights);
    }
  }

  Floats pending_[waiting];
  const T* next_[Size];
  Index steps_[Size];
  Index column_;
  Index dilation_;
  std::uint64_t width_;
};

/// Calls `body(channel, count)`. With masks one body serves whole and partial vectors.
template <class Body>
WEFT_INLINE void for_each_channel_vector(Index channels, const Body& body) {
  if constexpr (lanes == max_lanes) {
    for (Index channel = 0; channel < channels; channel += lanes)
      body(channel, static_cast<int>(std::min<Index>(channels - channel, lanes)));
  } else {
    for_each_vector(channels, body);
  }
}

/// For a square window whose stride or dilation along a row is 1.
template <class T, int Size, int Stride>
WEFT_FLATTEN void depthwise_sliding(const DepthwiseJob& job) {
  const Index dilation = job.across.dilation;
  const Index whole = job.output_width / dilation;
  const Index longer = job.output_width % dilation;
  for_each_channel_vector(job.channels, [&](Index channel, auto count) {
    const ChannelVector<T, decltype(count)> channels(job, channel, count);
    Floats weights[Size][Size];
    WEFT_UNROLL
    for (int tap = 0; tap < Size * Size; ++tap)
      weights[tap / Size][tap % Size] = load(job.weights + channel * Size * Size + tap * lanes);
    auto* output = reinterpret_cast<T*>(job.output);
    for (const DepthwiseRows& rows : job.rows) {
      for (Index first = 0; first < std::min(dilation, job.output_width); ++first) {
        SlidingWindow<T, Size, Stride>(job, rows, channel, first)
            .run(channels, weights, output + first * job.channels, dilation * job.channels,
                 whole + (first < longer ? 1 : 0));
      }
      output += job.output_width * job.channels;
    }
  });
}

/// For any window. Integers are summed as integers, since there may be too many for a float.
template <class T>
WEFT_FLATTEN void depthwise_general(const DepthwiseJob& job) {
  auto* output = reinterpret_cast<T*>(job.output);
  for (const DepthwiseRows& rows : job.rows) {
    for (Index position = 0; position < job.output_width; ++position, output += job.channels) {
      for_each_channel_vector(job.channels, [&](Index channel, auto count) {
        const ChannelVector<T, decltype(count)> channels(job, channel, count);
        const float* weights = job.weights + channel * job.kernel_rows * job.across.kernel;
        Floats sum = channels.start();
        Ints exact_sum = broadcast(0);
        for (Index row = 0; row < job.kernel_rows; ++row) {
          const T* pixels = rows.at<T>(row);
          for (Index tap = 0; tap < job.across.kernel; ++tap, weights += lanes) {
            const Index column = job.across.source(position, tap);
            const bool inside = pixels != nullptr && column >= 0 && column < job.width;
            const Floats value =
                inside ? channels.read(pixels + column * job.channels + channel) : channels.padding();
            if constexpr (std::is_integral_v<T>) {
              exact_sum += truncate_to_ints(value * load(weights));
            } else {
              sum = fma(value, load(weights), sum);
            }
          }
        }
        if constexpr (std::is_integral_v<T>) {
          channels.write(output, exact_sum);
        } else {
          channels.write(output, sum);
        }
      });
    }
  }
}

template <class T>
DepthwiseRoutine depthwise_routine(const WindowAxis& down, const WindowAxis& across) {
  const bool slides =
      down.kernel == across.kernel && (across.stride == 1 || (across.stride == 2 && across.dilation == 1));
  const bool dense = across.stride == 1;
  if constexpr (!std::same_as<T, half>) {
    if (slides && across.kernel == 3)
      return {dense ? depthwise_sliding<T, 3, 1> : depthwise_sliding<T, 3, 2>, lanes, "depthwise 3x3"};
    if (slides && across.kernel == 5)
      return {dense ? depthwise_sliding<T, 5, 1> : depthwise_sliding<T, 5, 2>, lanes, "depthwise 5x5"};
  }
  return {depthwise_general<T>, lanes, "depthwise"};
}
