#pragma once

// `look_up(table, source, target, count)` replaces each byte by its entry in a table of 256, with each
// instruction set's own shuffles. The source may be the target.

#include <cstdint>

#include "weft/cpu/isa/vectors.hpp"

namespace weft::inline v1::detail {

inline void look_up_singly(const std::uint8_t* table, const std::uint8_t* source, std::uint8_t* target,
                           Index count) {
  WEFT_PRAGMA(GCC unroll 4)
  for (Index index = 0; index < count; ++index) target[index] = table[source[index]];
}

namespace baseline {

inline void look_up(const std::uint8_t* table, const std::uint8_t* source, std::uint8_t* target,
                    Index count) {
  Index done = 0;
#if !WEFT_X86
  constexpr int quarter = 64;  // what one instruction indexes; it leaves bytes past that alone
  const std::array quarters{vld1q_u8_x4(table), vld1q_u8_x4(table + quarter),
                            vld1q_u8_x4(table + 2 * quarter), vld1q_u8_x4(table + 3 * quarter)};
  for (; done + 16 <= count; done += 16) {
    uint8x16_t indices = vld1q_u8(source + done);
    uint8x16_t found = indices;
    WEFT_UNROLL
    for (const uint8x16x4_t& entries : quarters) {
      found = vqtbx4q_u8(found, entries, indices);
      indices = vsubq_u8(indices, vdupq_n_u8(quarter));
    }
    vst1q_u8(target + done, found);
  }
#endif
  look_up_singly(table, source + done, target + done, count - done);
}

}  // namespace baseline
}  // namespace weft::inline v1::detail

#if WEFT_X86
WEFT_AVX2_BEGIN
namespace weft::inline v1::detail::avx2 {

/// A shuffle indexes 16 entries, and gives 0 where an index has its top bit set. Each step serves one
/// group of 16 in both halves of the table; the byte's own top bit then picks the half.
inline void look_up(const std::uint8_t* table, const std::uint8_t* source, std::uint8_t* target,
                    Index count) {
  constexpr int groups_in_half = 8;
  const auto* groups = reinterpret_cast<const __m128i*>(table);
  Index done = 0;
  for (; done + 32 <= count; done += 32) {
    const __m256i bytes = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(source + done));
    __m256i rest = bytes & _mm256_set1_epi8(0x7f);
    __m256i low = _mm256_setzero_si256();
    __m256i high = low;
    WEFT_UNROLL
    for (int group = 0; group < groups_in_half; ++group) {
      const __m256i indices = _mm256_adds_epu8(rest, _mm256_set1_epi8(0x70));
      low |= _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(_mm_loadu_si128(groups + group)), indices);
      high |= _mm256_shuffle_epi8(
          _mm256_broadcastsi128_si256(_mm_loadu_si128(groups + groups_in_half + group)), indices);
      rest = _mm256_sub_epi8(rest, _mm256_set1_epi8(16));
    }
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(target + done), _mm256_blendv_epi8(low, high, bytes));
  }
  look_up_singly(table, source + done, target + done, count - done);
}

}  // namespace weft::inline v1::detail::avx2
WEFT_TARGET_END

WEFT_AVX512_BEGIN
namespace weft::inline v1::detail::avx512 {

/// The table as 128 pairs of entries, since byte permutes need a later extension.
struct PairTable {
  __m512i quarters[4];

  /// For the low byte of each 16-bit lane, its entry in that lane's low byte.
  WEFT_INLINE __m512i find(__m512i words) const {
    const __m512i indices = _mm512_srli_epi16(words, 1);
    const __m512i pairs =
        _mm512_mask_blend_epi16(_mm512_test_epi16_mask(words, _mm512_set1_epi16(0x80)),
                                _mm512_permutex2var_epi16(quarters[0], indices, quarters[1]),
                                _mm512_permutex2var_epi16(quarters[2], indices, quarters[3]));
    return _mm512_mask_srli_epi16(pairs, _mm512_test_epi16_mask(words, _mm512_set1_epi16(1)), pairs, 8);
  }

  WEFT_INLINE void replace(const std::uint8_t* source, std::uint8_t* target, __mmask64 wanted) const {
    constexpr __mmask64 odd_bytes = 0xaaaaaaaaaaaaaaaa;
    const __m512i bytes = _mm512_maskz_loadu_epi8(wanted, source);
    const __m512i odd = _mm512_slli_epi16(find(_mm512_srli_epi16(bytes, 8)), 8);
    _mm512_mask_storeu_epi8(target, wanted, _mm512_mask_blend_epi8(odd_bytes, find(bytes), odd));
  }
};

inline void look_up(const std::uint8_t* table, const std::uint8_t* source, std::uint8_t* target,
                    Index count) {
  constexpr int width = 64;
  const PairTable pairs{{_mm512_loadu_si512(table), _mm512_loadu_si512(table + width),
                         _mm512_loadu_si512(table + 2 * width), _mm512_loadu_si512(table + 3 * width)}};
  Index done = 0;
  for (; done + width <= count; done += width) pairs.replace(source + done, target + done, ~__mmask64{0});
  if (done < count) pairs.replace(source + done, target + done, (__mmask64{1} << (count - done)) - 1);
}

}  // namespace weft::inline v1::detail::avx512
WEFT_TARGET_END
#endif
