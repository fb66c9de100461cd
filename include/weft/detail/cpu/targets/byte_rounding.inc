WEFT_INLINE Ints repeat_byte(int value) {
  return broadcast(static_cast<std::int32_t>((value & 0xff) * 0x01010101U));
}

/// `Rounding` to either 8-bit type, for up to four vectors side by side. It narrows early, so that one
/// instruction clamps them all, and works on unsigned bytes, whose top bit it flips for int8.
class ByteRounding {
 public:
  WEFT_INLINE ByteRounding(const Rounding& rounding, bool is_signed)
      : single_(rounding),
        zero_points_(broadcast((rounding.zero_point + (is_signed ? 128 : 0)) * 0x00010001)),
        lowest_(repeat_byte(static_cast<int>(rounding.min) + rounding.zero_point + (is_signed ? 128 : 0))),
        flip_(repeat_byte(is_signed ? 0x80 : 0)) {}

  /// Stores the first `count` lanes.
  template <int Vectors>
  WEFT_INLINE void store(std::uint8_t* target, const Floats (&steps)[Vectors], int count) const {
    if constexpr (Vectors == 1) {
      store_low_bytes(target, single_(steps[0]), count);
    } else {
      Ints rounded[4];
      WEFT_UNROLL
      for (int vector = 0; vector < 4; ++vector)
        rounded[vector] = round_to_ints(min(steps[vector % Vectors], single_.high));
      store_first_bytes<Vectors * lanes>(target, pack_bytes(rounded, zero_points_, lowest_) ^ flip_, count);
    }
  }

 private:
  VectorRounding single_;
  Ints zero_points_;
  Ints lowest_;
  Ints flip_;
};
