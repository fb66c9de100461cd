// The vector interface for AVX-512.

inline constexpr int lanes = 16;
inline constexpr int registers = 32;

#include "weft/detail/cpu/targets/parts/vector_extensions.inc"

WEFT_INLINE Floats broadcast(float value) { return _mm512_set1_ps(value); }
WEFT_INLINE Ints broadcast(std::int32_t value) { return Ints(_mm512_set1_epi32(value)); }
WEFT_INLINE Floats fma(Floats a, Floats b, Floats c) { return _mm512_fmadd_ps(a, b, c); }
WEFT_INLINE Floats sqrt(Floats values) { return _mm512_sqrt_ps(values); }
WEFT_INLINE Floats min(Floats a, Floats b) { return _mm512_min_ps(a, b); }
WEFT_INLINE Floats max(Floats a, Floats b) { return _mm512_max_ps(a, b); }
WEFT_INLINE bool any(Ints mask) { return _mm512_movepi32_mask(__m512i(mask)) != 0; }
WEFT_INLINE Ints round_to_ints(Floats values) { return Ints(_mm512_cvtps_epi32(values)); }
WEFT_INLINE Ints truncate_to_ints(Floats values) { return Ints(_mm512_cvttps_epi32(values)); }

WEFT_INLINE Floats times_power_of_two(Floats values, Ints exponent) {
  return _mm512_scalef_ps(values, to_floats(exponent));
}

/// An estimate of 14 bits, and a step of Newton's method wherever the estimate is not 0 or infinite.
WEFT_INLINE Floats inverse_sqrt(Floats values) {
  constexpr int zero_or_infinite = 0x1e;
  const Floats estimate = _mm512_rsqrt14_ps(values);
  const Floats error = _mm512_fnmadd_ps(values * estimate, estimate, broadcast(1.F));
  const __mmask16 ordinary = ~_mm512_fpclass_ps_mask(estimate, zero_or_infinite);
  return _mm512_mask3_fmadd_ps(error, estimate * 0.5F, estimate, ordinary);
}

/// Compilers drop a mask that they can see to be full, so whole and partial vectors share their code.
WEFT_INLINE __mmask16 first_lanes(int count) { return static_cast<__mmask16>((1U << count) - 1); }

WEFT_INLINE Floats load(const float* source, int count = lanes) {
  return _mm512_maskz_loadu_ps(first_lanes(count), source);
}

WEFT_INLINE Floats load(const half* source, int count = lanes) {
  return _mm512_cvtph_ps(_mm256_maskz_loadu_epi16(first_lanes(count), source));
}

template <std::integral T>
WEFT_INLINE Ints load(const T* source, int count = lanes) {
  if constexpr (sizeof(T) == 1) {
    const __m128i bytes = _mm_maskz_loadu_epi8(first_lanes(count), source);
    return Ints(std::is_signed_v<T> ? _mm512_cvtepi8_epi32(bytes) : _mm512_cvtepu8_epi32(bytes));
  } else if constexpr (sizeof(T) == 2) {
    const __m256i words = _mm256_maskz_loadu_epi16(first_lanes(count), source);
    return Ints(std::is_signed_v<T> ? _mm512_cvtepi16_epi32(words) : _mm512_cvtepu16_epi32(words));
  } else {
    return Ints(_mm512_maskz_loadu_epi32(first_lanes(count), source));
  }
}

WEFT_INLINE void store(float* target, Floats values, int count = lanes) {
  _mm512_mask_storeu_ps(target, first_lanes(count), values);
}

WEFT_INLINE void store(half* target, Floats values, int count = lanes) {
  _mm256_mask_storeu_epi16(target, first_lanes(count),
                           _mm512_maskz_cvtps_ph(first_lanes(lanes), values, _MM_FROUND_TO_NEAREST_INT));
}

template <std::integral T>
WEFT_INLINE void store(T* target, Ints values, int count = lanes) {
  constexpr bool is_signed = std::is_signed_v<T>;
  const auto wide = __m512i(is_signed ? values : max(values, broadcast(0)));
  if constexpr (sizeof(T) == 1) {
    _mm_mask_storeu_epi8(target, first_lanes(count),
                         is_signed ? _mm512_cvtsepi32_epi8(wide) : _mm512_cvtusepi32_epi8(wide));
  } else if constexpr (sizeof(T) == 2) {
    _mm256_mask_storeu_epi16(target, first_lanes(count),
                             is_signed ? _mm512_cvtsepi32_epi16(wide) : _mm512_cvtusepi32_epi16(wide));
  } else {
    _mm512_mask_storeu_epi32(target, first_lanes(count), wide);
  }
}

WEFT_INLINE Ints multiply_fraction(Ints values, std::int32_t fraction) {
  const __m512i factor = _mm512_set1_epi32(fraction);
  const __m512i bias = _mm512_set1_epi64(1 << 30);
  const __m512i even = _mm512_mul_epi32(__m512i(values), factor) + bias;
  const __m512i odd = _mm512_mul_epi32(_mm512_srli_epi64(__m512i(values), 32), factor) + bias;
  return Ints(_mm512_mask_blend_epi32(0xaaaa, _mm512_srli_epi64(even, 31), _mm512_slli_epi64(odd, 1)));
}

WEFT_INLINE Ints gather(const std::int16_t* table, Ints indices) {
  return Ints(_mm512_i32gather_epi32(__m512i(indices), table, 2)) << 16 >> 16;
}
