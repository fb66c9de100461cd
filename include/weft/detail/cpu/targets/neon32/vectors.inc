// The vector interface for NEON on 32-bit Arm, whose vectors always take denormal floats as 0.

using Architecture = xsimd::neon;
#include "weft/detail/cpu/targets/parts/neon_vectors.inc"
#include "weft/detail/cpu/targets/parts/single_halves.inc"

inline constexpr int registers = 16;

// Vectors have only estimates of these two, so the scalar unit takes the lanes in turn.
WEFT_INLINE Floats sqrt(Floats values) {
  const float32x4_t x = values;
  return {std::sqrt(x[0]), std::sqrt(x[1]), std::sqrt(x[2]), std::sqrt(x[3])};
}

WEFT_INLINE Floats quotient(Floats a, Floats b) {
  const float32x4_t x = a;
  const float32x4_t y = b;
  return {x[0] / y[0], x[1] / y[1], x[2] / y[2], x[3] / y[3]};
}

/// Conversions only truncate. Floats from 2^23 on are whole, so adding that to a smaller one rounds it.
WEFT_INLINE Ints round_to_ints(Floats values) {
  const float32x4_t whole = vdupq_n_f32(0x1p23F);
  const float32x4_t shift = vbslq_f32(vdupq_n_u32(0x80000000), values, whole);
  float32x4_t shifted = vaddq_f32(values, shift);
  __asm__("" : "+w"(shifted));  // -ffast-math would cancel the shift
  return vcvtq_s32_f32(vbslq_f32(vcaltq_f32(values, whole), vsubq_f32(shifted, shift), values));
}

#include "weft/detail/cpu/targets/parts/unmasked_tails.inc"
