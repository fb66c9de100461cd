// The vector interface for WebAssembly's SIMD. An engine translates it for the processor that it is on, so
// this keeps to the instructions that are short on both x86 and Arm.

inline constexpr int lanes = 4;
inline constexpr int registers = 16;
#include "weft/detail/cpu/targets/parts/vector_extensions.inc"

WEFT_INLINE Floats broadcast(float value) { return Floats(wasm_f32x4_splat(value)); }
WEFT_INLINE Ints broadcast(std::int32_t value) { return wasm_i32x4_splat(value); }

WEFT_INLINE Floats load(const float* source) { return Floats(wasm_v128_load(source)); }
WEFT_INLINE Ints load(const std::int32_t* source) { return wasm_v128_load(source); }
WEFT_INLINE void store(float* target, Floats values) { wasm_v128_store(target, as_ints(values)); }
WEFT_INLINE void store(std::int32_t* target, Ints values) { wasm_v128_store(target, values); }
#include "weft/detail/cpu/targets/parts/single_halves.inc"

WEFT_INLINE Floats fma(Floats a, Floats b, Floats c) { return a * b + c; }
WEFT_INLINE Floats sqrt(Floats values) { return as_floats(wasm_f32x4_sqrt(as_ints(values))); }
WEFT_INLINE bool any(Ints mask) { return wasm_v128_any_true(mask); }

// With their operands swapped, the pseudo-minimum and the pseudo-maximum are x86's instructions.
WEFT_INLINE Floats min(Floats a, Floats b) { return as_floats(wasm_f32x4_pmin(as_ints(b), as_ints(a))); }
WEFT_INLINE Floats max(Floats a, Floats b) { return as_floats(wasm_f32x4_pmax(as_ints(b), as_ints(a))); }

WEFT_INLINE Ints truncate_to_ints(Floats values) { return wasm_i32x4_trunc_sat_f32x4(as_ints(values)); }
WEFT_INLINE Ints round_to_ints(Floats values) {
  return wasm_i32x4_trunc_sat_f32x4(wasm_f32x4_nearest(as_ints(values)));
}

template <std::integral T>
requires(sizeof(T) < 4) WEFT_INLINE Ints load(const T* source) {
  if constexpr (sizeof(T) == 1) {
    const Ints bytes = wasm_v128_load32_zero(source);
    return wasm_i32x4_extend_low_i16x8(std::is_signed_v<T> ? wasm_i16x8_extend_low_i8x16(bytes)
                                                           : wasm_u16x8_extend_low_u8x16(bytes));
  } else {
    return std::is_signed_v<T> ? wasm_i32x4_load16x4(source) : wasm_u32x4_load16x4(source);
  }
}

template <std::integral T>
requires(sizeof(T) < 4) WEFT_INLINE void store(T* target, Ints values) {
  Ints narrow = std::same_as<T, std::uint16_t> ? wasm_u16x8_narrow_i32x4(values, values)
                                               : wasm_i16x8_narrow_i32x4(values, values);
  if constexpr (sizeof(T) == 1)
    narrow = std::is_signed_v<T> ? wasm_i8x16_narrow_i16x8(narrow, narrow)
                                 : wasm_u8x16_narrow_i16x8(narrow, narrow);
  std::memcpy(target, &narrow, lanes * sizeof(T));
}

WEFT_INLINE Ints multiply_fraction(Ints values, std::int32_t fraction) {
  const auto rounded = [](auto products) {
    return wasm_i64x2_shr(wasm_i64x2_add(products, wasm_i64x2_splat(1 << 30)), 31);
  };
  const Ints low = rounded(wasm_i64x2_extmul_low_i32x4(values, broadcast(fraction)));
  const Ints high = rounded(wasm_i64x2_extmul_high_i32x4(values, broadcast(fraction)));
  return __builtin_shufflevector(low, high, 0, 2, 4, 6);
}

WEFT_INLINE Ints gather(const std::int16_t* table, Ints indices) {
  return Ints{table[indices[0]], table[indices[1]], table[indices[2]], table[indices[3]]};
}

#include "weft/detail/cpu/targets/parts/unmasked_tails.inc"
