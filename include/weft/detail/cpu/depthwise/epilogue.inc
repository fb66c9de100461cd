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

  WEFT_INLINE auto start() const {
    if constexpr (quantized) {
      return integer_start();
    } else {
      return float_start();
    }
  }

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
    const Ints rounded = round_to_ints(clamp(steps, low_, high_)) + zero_point_;
    if constexpr (sizeof(T) == 1) {
      store_low_bytes(reinterpret_cast<std::uint8_t*>(target), rounded, count);
    } else {
      store(target, rounded, count);
    }
  }

  Floats start_;
  Floats low_;
  Floats high_;
  Floats rest_;
  Floats scale_;
  Ints zero_point_;
};
