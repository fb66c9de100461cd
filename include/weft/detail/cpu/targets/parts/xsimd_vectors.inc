// The part of the vector interface that xsimd has words for, on 128-bit vectors.

using Floats = xsimd::batch<float, Architecture>;
using Ints = xsimd::batch<std::int32_t, Architecture>;
inline constexpr int lanes = 4;

WEFT_INLINE Floats broadcast(float value) { return Floats(value); }
WEFT_INLINE Ints broadcast(std::int32_t value) { return Ints(value); }

WEFT_INLINE Floats load(const float* source) { return Floats::load_unaligned(source); }
WEFT_INLINE Ints load(const std::int32_t* source) { return Ints::load_unaligned(source); }
WEFT_INLINE void store(float* target, Floats values) { values.store_unaligned(target); }
WEFT_INLINE void store(std::int32_t* target, Ints values) { values.store_unaligned(target); }

WEFT_INLINE Floats fma(Floats a, Floats b, Floats c) { return xsimd::fma(a, b, c); }
WEFT_INLINE Floats abs(Floats values) { return xsimd::abs(values); }
WEFT_INLINE Ints min(Ints a, Ints b) { return xsimd::min(a, b); }
WEFT_INLINE Ints max(Ints a, Ints b) { return xsimd::max(a, b); }
WEFT_INLINE Floats to_floats(Ints values) { return xsimd::batch_cast<float>(values); }
WEFT_INLINE Ints truncate_to_ints(Floats values) { return xsimd::batch_cast<std::int32_t>(values); }
using xsimd::any;
using xsimd::select;

WEFT_INLINE Ints gather(const std::int16_t* table, Ints indices) {
  std::array<std::int32_t, lanes> at{};
  store(at.data(), indices);
  return {table[at[0]], table[at[1]], table[at[2]], table[at[3]]};
}
