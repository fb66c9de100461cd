#pragma once

// The shuffles that transposes need beyond the vector interface. `Ints` carries the bytes, and is seen as
// spans of `Span` bytes: either 16, or the whole vector.
//
//     load_spans<Span>(p, stride)    each span from its own address
//     store_bytes(p, v)
//     zip<Word, Span, Half>(a, b)    in each span, the words of the low or the high half of both, in turn

#include <bit>
#include <cstddef>
#include <cstring>
#include <utility>

#include "weft/cpu/isa/vectors.hpp"

namespace weft::inline v1::detail::baseline {

template <int Span>
WEFT_INLINE Ints load_spans(const std::byte* source, Index /*stride*/) {
  return load_unaligned<Ints::register_type>(source);
}

WEFT_INLINE void store_bytes(std::byte* target, Ints values) { std::memcpy(target, &values, sizeof values); }

template <class Word, int Span, int Half>
WEFT_INLINE Ints zip(Ints a, Ints b) {
  using Words = xsimd::batch<Word, Architecture>;
  const auto first = std::bit_cast<Words>(a);
  const auto second = std::bit_cast<Words>(b);
  return std::bit_cast<Ints>(Half == 0 ? xsimd::zip_lo(first, second) : xsimd::zip_hi(first, second));
}

}  // namespace weft::inline v1::detail::baseline

#if WEFT_X86
WEFT_AVX2_BEGIN
namespace weft::inline v1::detail::avx2 {
WEFT_INLINE Ints load_lanes(const std::byte* source, Index stride) {
  return Ints(_mm256_inserti128_si256(_mm256_castsi128_si256(load_unaligned<__m128i>(source)),
                                      load_unaligned<__m128i>(source + stride), 1));
}
#include "weft/cpu/isa/wide_zips.inc"
}  // namespace weft::inline v1::detail::avx2
WEFT_TARGET_END

WEFT_AVX512_BEGIN
namespace weft::inline v1::detail::avx512 {
WEFT_INLINE Ints load_lanes(const std::byte* source, Index stride) {
  const __m512i first = _mm512_castsi256_si512(__m256i(avx2::load_lanes(source, stride)));
  const __m512i three = _mm512_inserti32x4(first, load_unaligned<__m128i>(source + 2 * stride), 2);
  return Ints(_mm512_inserti32x4(three, load_unaligned<__m128i>(source + 3 * stride), 3));
}
#include "weft/cpu/isa/wide_zips.inc"  // NOLINT(readability-duplicate-include)
}  // namespace weft::inline v1::detail::avx512
WEFT_TARGET_END
#endif
