#include "weft/detail/cpu/targets/parts/broadcast_products.inc"
#include "weft/detail/cpu/targets/parts/unmasked_bytes.inc"

/// The rows of the register tile that is 1, 2, ... vectors wide.
inline constexpr std::array tile_rows{8, 6};

/// The 8-bit instruction of AVX2 saturates, so bytes are widened to words.
struct WordDot : IntegerDot<std::int16_t, std::int16_t> {
  WEFT_INLINE static Ints add(Ints sum, Ints input, Ints weights) {
    return Ints(_mm256_add_epi32(__m256i(sum), _mm256_madd_epi16(__m256i(input), __m256i(weights))));
  }
};

using ByteDots = TypeList<WordDot>;
using WordDots = TypeList<WordDot>;
using HalfDots = TypeList<FloatDot>;
using LaneDots = TypeList<WordDot>;

WEFT_INLINE Ints pack_bytes(const Ints (&values)[4], Ints zero_points, Ints lowest) {
  const __m256i low =
      _mm256_adds_epi16(_mm256_packs_epi32(__m256i(values[0]), __m256i(values[1])), __m256i(zero_points));
  const __m256i high =
      _mm256_adds_epi16(_mm256_packs_epi32(__m256i(values[2]), __m256i(values[3])), __m256i(zero_points));
  const __m256i interleaved = _mm256_max_epu8(_mm256_packus_epi16(low, high), __m256i(lowest));
  return Ints(_mm256_permutevar8x32_epi32(interleaved, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
}
