// The vector interface for NEON on 64-bit Arm.

using Architecture = xsimd::neon64;
#include "weft/detail/cpu/targets/parts/neon_vectors.inc"

inline constexpr int registers = 32;

// xsimd's own are the estimates of 32-bit Arm.
WEFT_INLINE Floats sqrt(Floats values) { return vsqrtq_f32(values); }
WEFT_INLINE Floats quotient(Floats a, Floats b) { return vdivq_f32(a, b); }

WEFT_INLINE Ints round_to_ints(Floats values) { return vcvtnq_s32_f32(values); }

WEFT_INLINE Floats load(const half* source) { return vcvt_f32_f16(load_unaligned<float16x4_t>(source)); }

WEFT_INLINE void store(half* target, Floats values) {
  const float16x4_t narrow = vcvt_f16_f32(values);
  std::memcpy(static_cast<void*>(target), &narrow, sizeof(narrow));
}

#include "weft/detail/cpu/targets/parts/unmasked_tails.inc"
