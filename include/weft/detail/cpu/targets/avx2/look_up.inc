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
