#include "weft/detail/cpu/targets/parts/broadcast_products.inc"
#include "weft/detail/cpu/targets/parts/unmasked_bytes.inc"

/// The rows of the register tile that is 1, 2, ... vectors wide.
inline constexpr std::array tile_rows{6, 4};

struct WordDot : IntegerDot<std::int16_t, std::int16_t> {
  WEFT_INLINE static Ints add(Ints sum, Ints input, Ints weights) {
    return _mm_add_epi32(sum, _mm_madd_epi16(input, weights));
  }
};

/// The even and the odd bytes are multiplied apart, as words.
struct NibbleDot {
  WEFT_INLINE static Ints add(Ints sum, Ints nibbles, Ints inputs) {
    const __m128i even = _mm_mullo_epi16(_mm_and_si128(nibbles, _mm_set1_epi16(0xff)),
                                         _mm_srai_epi16(_mm_slli_epi16(inputs, 8), 8));
    const __m128i odd = _mm_mullo_epi16(_mm_srli_epi16(nibbles, 8), _mm_srai_epi16(inputs, 8));
    return _mm_add_epi16(sum, _mm_add_epi16(even, odd));
  }

  WEFT_INLINE static Ints widen(Ints sum) { return _mm_madd_epi16(sum, _mm_set1_epi16(1)); }
};

using NibbleDots = TypeList<NibbleDot>;
using ByteDots = TypeList<WordDot>;
using WordDots = TypeList<WordDot>;
using HalfDots = TypeList<FloatDot>;
using LaneDots = TypeList<WordDot>;

WEFT_INLINE Ints pack_bytes(const Ints (&values)[4], Ints zero_points, Ints lowest) {
  const __m128i low = _mm_adds_epi16(_mm_packs_epi32(values[0], values[1]), zero_points);
  const __m128i high = _mm_adds_epi16(_mm_packs_epi32(values[2], values[3]), zero_points);
  return _mm_max_epu8(_mm_packus_epi16(low, high), lowest);
}
