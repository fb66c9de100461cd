WEFT_INLINE Ints repeat_byte(int value) {
  return broadcast(static_cast<std::int32_t>((value & 0xff) * 0x01010101U));
}

/// `Rounding` to either 8-bit type, for up to four vectors side by side. It narrows early, so that one
/// instruction clamps them all, and works on unsigned bytes, whose top bit it flips for int8.
class ByteRounding {
 public:
  WEFT_INLINE explicit ByteRounding(const ByteBounds& bounds)
      : single_(bounds.rounding),
        zero_points_(broadcast(bounds.zero_points)),
        lowest_(broadcast(bounds.lowest)),
        flip_(broadcast(bounds.flip)) {}

  WEFT_INLINE ByteRounding(const Rounding& rounding, bool is_signed)
      : ByteRounding(ByteBounds(rounding, is_signed)) {}

  /// The bytes of four vectors, in order. Fewer vectors are repeated.
  template <int Vectors>
  WEFT_INLINE Ints pack(const Floats (&steps)[Vectors]) const {
    Ints rounded[4];
    WEFT_UNROLL
    for (int vector = 0; vector < 4; ++vector)
      rounded[vector] = round_to_ints(min(steps[vector % Vectors], single_.high));
    return pack_bytes(rounded, zero_points_, lowest_) ^ flip_;
  }

  /// Stores the first `count` lanes.
  template <int Vectors>
  WEFT_INLINE void store(std::uint8_t* target, const Floats (&steps)[Vectors], int count) const {
    if constexpr (Vectors == 1) {
      store_low_bytes(target, single_(steps[0]), count);
    } else {
      store_first_bytes<Vectors * lanes>(target, pack(steps), count);
    }
  }

 private:
  VectorRounding single_;
  Ints zero_points_;
  Ints lowest_;
  Ints flip_;
};
