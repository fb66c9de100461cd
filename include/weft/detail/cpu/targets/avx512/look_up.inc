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
