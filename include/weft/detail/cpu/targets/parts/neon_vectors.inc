// The part of the vector interface that NEON has on both 32-bit and 64-bit Arm.

#include "weft/detail/cpu/targets/parts/xsimd_vectors.inc"

WEFT_INLINE Floats as_floats(Ints bits) { return vreinterpretq_f32_s32(bits); }
WEFT_INLINE Ints as_ints(Floats values) { return vreinterpretq_s32_f32(values); }
WEFT_INLINE Floats min(Floats a, Floats b) { return vminq_f32(a, b); }
WEFT_INLINE Floats max(Floats a, Floats b) { return vmaxq_f32(a, b); }
WEFT_INLINE float first_lane(Floats values) { return vgetq_lane_f32(float32x4_t(values), 0); }
WEFT_INLINE std::int32_t first_lane(Ints values) { return vgetq_lane_s32(int32x4_t(values), 0); }

template <int Distance>
WEFT_INLINE Ints swap_lanes(Ints values) {
  const int32x4_t native = values;
  return Distance == 1 ? vrev64q_s32(native) : vextq_s32(native, native, 2);
}

template <int Distance>
WEFT_INLINE Floats swap_lanes(Floats values) {
  return as_floats(swap_lanes<Distance>(as_ints(values)));
}

template <std::integral T>
requires(sizeof(T) < 4) WEFT_INLINE Ints load(const T* source) {
  if constexpr (sizeof(T) == 1) {
    const uint8x8_t bytes = vcreate_u8(load_unaligned<std::uint32_t>(source));
    const int16x8_t words =
        std::is_signed_v<T> ? vmovl_s8(vreinterpret_s8_u8(bytes)) : vreinterpretq_s16_u16(vmovl_u8(bytes));
    return vmovl_s16(vget_low_s16(words));
  } else if constexpr (std::is_signed_v<T>) {
    return vmovl_s16(vld1_s16(source));
  } else {
    return vreinterpretq_s32_u32(vmovl_u16(vld1_u16(source)));
  }
}

template <std::integral T>
requires(sizeof(T) < 4) WEFT_INLINE void store(T* target, Ints values) {
  if constexpr (sizeof(T) == 1) {
    const int16x8_t words = vcombine_s16(vqmovn_s32(values), vdup_n_s16(0));
    const uint8x8_t bytes = std::is_signed_v<T> ? vreinterpret_u8_s8(vqmovn_s16(words)) : vqmovun_s16(words);
    const std::uint32_t packed = vget_lane_u32(vreinterpret_u32_u8(bytes), 0);
    std::memcpy(target, &packed, sizeof(packed));
  } else if constexpr (std::is_signed_v<T>) {
    vst1_s16(target, vqmovn_s32(values));
  } else {
    vst1_u16(target, vqmovun_s32(values));
  }
}

WEFT_INLINE Ints shift_right(Ints values, int bits) { return vshlq_s32(values, vdupq_n_s32(-bits)); }
WEFT_INLINE Ints multiply_fraction(Ints values, std::int32_t fraction) {
  return vqrdmulhq_n_s32(values, fraction);
}
