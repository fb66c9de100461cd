// The vector interface for SSE2.

using Architecture = xsimd::sse2;
#include "weft/detail/cpu/targets/parts/xsimd_vectors.inc"

inline constexpr int registers = 16;

WEFT_INLINE Floats as_floats(Ints bits) { return _mm_castsi128_ps(bits); }
WEFT_INLINE Ints as_ints(Floats values) { return _mm_castps_si128(values); }
WEFT_INLINE Ints round_to_ints(Floats values) { return _mm_cvtps_epi32(values); }
WEFT_INLINE Floats sqrt(Floats values) { return xsimd::sqrt(values); }
WEFT_INLINE Floats quotient(Floats a, Floats b) { return a / b; }
WEFT_INLINE Floats min(Floats a, Floats b) { return _mm_min_ps(a, b); }
WEFT_INLINE Floats max(Floats a, Floats b) { return _mm_max_ps(a, b); }
WEFT_INLINE float first_lane(Floats values) { return _mm_cvtss_f32(values); }
WEFT_INLINE std::int32_t first_lane(Ints values) { return _mm_cvtsi128_si32(values); }

template <int Distance>
WEFT_INLINE Ints swap_lanes(Ints values) {
  return _mm_shuffle_epi32(__m128i(values),
                           Distance == 1 ? _MM_SHUFFLE(2, 3, 0, 1) : _MM_SHUFFLE(1, 0, 3, 2));
}

template <int Distance>
WEFT_INLINE Floats swap_lanes(Floats values) {
  return as_floats(swap_lanes<Distance>(as_ints(values)));
}

#include "weft/detail/cpu/targets/parts/single_halves.inc"

template <std::integral T>
requires(sizeof(T) < 4) WEFT_INLINE Ints load(const T* source) {
  __m128i narrow = _mm_cvtsi64_si128(
      load_unaligned<std::conditional_t<sizeof(T) == 1, std::int32_t, std::int64_t>>(source));
  if constexpr (sizeof(T) == 1) narrow = _mm_unpacklo_epi8(narrow, narrow);
  const __m128i repeated = _mm_unpacklo_epi16(narrow, narrow);
  constexpr int shift = 32 - 8 * sizeof(T);
  return std::is_signed_v<T> ? _mm_srai_epi32(repeated, shift) : _mm_srli_epi32(repeated, shift);
}

template <std::integral T>
requires(sizeof(T) < 4) WEFT_INLINE void store(T* target, Ints values) {
  __m128i narrow = _mm_packs_epi32(values, values);
  if constexpr (sizeof(T) == 1) {
    narrow = std::is_signed_v<T> ? _mm_packs_epi16(narrow, narrow) : _mm_packus_epi16(narrow, narrow);
  } else if constexpr (std::is_unsigned_v<T>) {  // SSE2 has no unsigned pack of 32 bits
    const Ints centered = max(values, broadcast(0)) - broadcast(0x8000);
    narrow = _mm_xor_si128(_mm_packs_epi32(centered, centered), _mm_set1_epi16(-0x8000));
  }
  std::memcpy(target, &narrow, lanes * sizeof(T));
}

WEFT_INLINE Ints shift_right(Ints values, int bits) { return _mm_srai_epi32(values, bits); }

/// SSE2 multiplies only unsigned words, which counts a negative one 2^32 too high.
WEFT_INLINE Ints multiply_fraction(Ints values, std::int32_t fraction) {
  const Ints factor = broadcast(fraction);
  const __m128i bias = _mm_set1_epi64x(1 << 30);
  const __m128i even = _mm_srli_epi64(_mm_add_epi64(_mm_mul_epu32(values, factor), bias), 31);
  const __m128i odd =
      _mm_srli_epi64(_mm_add_epi64(_mm_mul_epu32(_mm_srli_epi64(values, 32), factor), bias), 31);
  const Ints product = _mm_unpacklo_epi64(_mm_unpacklo_epi32(even, odd), _mm_unpackhi_epi32(even, odd));
  return product - ((values >> 31) & (factor << 1));
}

#include "weft/detail/cpu/targets/parts/unmasked_tails.inc"
