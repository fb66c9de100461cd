WEFT_INLINE Ints load_lanes(const std::byte* source, Index stride) {
  const __m512i first = _mm512_castsi256_si512(__m256i(avx2::load_lanes(source, stride)));
  const __m512i three = _mm512_inserti32x4(first, load_unaligned<__m128i>(source + 2 * stride), 2);
  return Ints(_mm512_inserti32x4(three, load_unaligned<__m128i>(source + 3 * stride), 3));
}
#include "weft/detail/cpu/targets/parts/shuffled_zips.inc"
