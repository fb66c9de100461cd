#include "weft/detail/cpu/targets/parts/broadcast_products.inc"
#include "weft/detail/cpu/targets/parts/unmasked_bytes.inc"

/// The rows of the register tile that is 1, 2, ... vectors wide.
inline constexpr std::array tile_rows{6, 4};

struct WordDot : IntegerDot<std::int16_t, std::int16_t> {
  WEFT_INLINE static Ints add(Ints sum, Ints input, Ints weights) {
    return wasm_i32x4_add(sum, wasm_i32x4_dot_i16x8(input, weights));
  }
};

/// The even and the odd bytes are multiplied apart, as words.
struct NibbleDot {
  WEFT_INLINE static Ints add(Ints sum, Ints nibbles, Ints inputs) {
    const Ints even =
        wasm_i16x8_mul(nibbles & wasm_i16x8_splat(0xff), wasm_i16x8_shr(wasm_i16x8_shl(inputs, 8), 8));
    const Ints odd = wasm_i16x8_mul(wasm_u16x8_shr(nibbles, 8), wasm_i16x8_shr(inputs, 8));
    return wasm_i16x8_add(sum, wasm_i16x8_add(even, odd));
  }

  WEFT_INLINE static Ints widen(Ints sum) { return wasm_i32x4_extadd_pairwise_i16x8(sum); }
};

using NibbleDots = TypeList<NibbleDot>;
using ByteDots = TypeList<WordDot>;
using WordDots = TypeList<WordDot>;
using HalfDots = TypeList<FloatDot>;
using LaneDots = TypeList<WordDot>;

WEFT_INLINE Ints pack_bytes(const Ints (&values)[4], Ints zero_points, Ints lowest) {
  const Ints low = wasm_i16x8_add_sat(wasm_i16x8_narrow_i32x4(values[0], values[1]), zero_points);
  const Ints high = wasm_i16x8_add_sat(wasm_i16x8_narrow_i32x4(values[2], values[3]), zero_points);
  return wasm_u8x16_max(wasm_u8x16_narrow_i16x8(low, high), lowest);
}
