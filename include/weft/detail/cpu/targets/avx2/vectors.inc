// The vector interface for AVX2.

inline constexpr int lanes = 8;
inline constexpr int registers = 16;

#include "weft/detail/cpu/targets/parts/vector_extensions.inc"

WEFT_INLINE Floats broadcast(float value) { return _mm256_set1_ps(value); }
WEFT_INLINE Ints broadcast(std::int32_t value) { return Ints(_mm256_set1_epi32(value)); }
WEFT_INLINE Floats fma(Floats a, Floats b, Floats c) { return _mm256_fmadd_ps(a, b, c); }
WEFT_INLINE Floats sqrt(Floats values) { return _mm256_sqrt_ps(values); }
WEFT_INLINE Floats min(Floats a, Floats b) { return _mm256_min_ps(a, b); }
WEFT_INLINE Floats max(Floats a, Floats b) { return _mm256_max_ps(a, b); }
WEFT_INLINE bool any(Ints mask) { return _mm256_movemask_ps(Floats(mask)) != 0; }
WEFT_INLINE Ints round_to_ints(Floats values) { return Ints(_mm256_cvtps_epi32(values)); }
WEFT_INLINE Ints truncate_to_ints(Floats values) { return Ints(_mm256_cvttps_epi32(values)); }

WEFT_INLINE Floats load(const float* source) { return _mm256_loadu_ps(source); }
WEFT_INLINE Floats load(const half* source) {
  return _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(source)));
}

template <std::integral T>
WEFT_INLINE Ints load(const T* source) {
  if constexpr (sizeof(T) == 1) {
    const __m128i bytes = _mm_loadl_epi64(reinterpret_cast<const __m128i*>(source));
    return Ints(std::is_signed_v<T> ? _mm256_cvtepi8_epi32(bytes) : _mm256_cvtepu8_epi32(bytes));
  } else if constexpr (sizeof(T) == 2) {
    const __m128i words = _mm_loadu_si128(reinterpret_cast<const __m128i*>(source));
    return Ints(std::is_signed_v<T> ? _mm256_cvtepi16_epi32(words) : _mm256_cvtepu16_epi32(words));
  } else {
    return Ints(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(source)));
  }
}

WEFT_INLINE void store(float* target, Floats values) { _mm256_storeu_ps(target, values); }

WEFT_INLINE Floats load(const float* source, int count) {
  return _mm256_maskload_ps(source, __m256i(Ints{0, 1, 2, 3, 4, 5, 6, 7} < count));
}

/// The masked store is slow on AMD's cores.
WEFT_INLINE void store(float* target, Floats values, int count) {
  if (count == lanes) return store(target, values);
  __m128 rest = _mm256_castps256_ps128(values);
  if ((count & 4) != 0) {
    _mm_storeu_ps(target, rest);
    rest = _mm256_extractf128_ps(values, 1);
  }
  if ((count & 2) != 0) {
    _mm_storeu_si64(target + (count & 4), _mm_castps_si128(rest));
    rest = _mm_movehl_ps(rest, rest);
  }
  if ((count & 1) != 0) _mm_store_ss(target + (count & 6), rest);
}

WEFT_INLINE void store(half* target, Floats values) {
  _mm_storeu_si128(reinterpret_cast<__m128i*>(target), _mm256_cvtps_ph(values, _MM_FROUND_TO_NEAREST_INT));
}

template <std::integral T>
WEFT_INLINE void store(T* target, Ints values) {
  const __m128i low = _mm256_castsi256_si128(__m256i(values));
  const __m128i high = _mm256_extracti128_si256(__m256i(values), 1);
  if constexpr (sizeof(T) == 1) {
    const __m128i words = _mm_packs_epi32(low, high);
    _mm_storel_epi64(reinterpret_cast<__m128i*>(target),
                     std::is_signed_v<T> ? _mm_packs_epi16(words, words) : _mm_packus_epi16(words, words));
  } else if constexpr (sizeof(T) == 2) {
    _mm_storeu_si128(reinterpret_cast<__m128i*>(target),
                     std::is_signed_v<T> ? _mm_packs_epi32(low, high) : _mm_packus_epi32(low, high));
  } else {
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(target), __m256i(values));
  }
}

WEFT_INLINE Ints multiply_fraction(Ints values, std::int32_t fraction) {
  const __m256i factor = _mm256_set1_epi32(fraction);
  const __m256i bias = _mm256_set1_epi64x(1 << 30);
  const __m256i even = _mm256_mul_epi32(__m256i(values), factor) + bias;
  const __m256i odd = _mm256_mul_epi32(_mm256_srli_epi64(__m256i(values), 32), factor) + bias;
  return Ints(_mm256_blend_epi32(_mm256_srli_epi64(even, 31), _mm256_slli_epi64(odd, 1), 0xaa));
}

WEFT_INLINE Ints gather(const std::int16_t* table, Ints indices) {
  return Ints(_mm256_i32gather_epi32(reinterpret_cast<const int*>(table), __m256i(indices), 2)) << 16 >> 16;
}

#include "weft/detail/cpu/targets/parts/unmasked_tails.inc"
