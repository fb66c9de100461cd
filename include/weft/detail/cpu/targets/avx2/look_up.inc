/// A shuffle looks among 16 entries, and gives 0 for a negative index. So as 16 is taken off the index again
/// and again, each group of entries up to the right one answers. Each holds its difference from the group
/// before, and their exclusive or is the entry. The two halves of the table share those indices.
inline void look_up(const std::uint8_t* table, const std::uint8_t* source, std::uint8_t* target,
                    Index count) {
  constexpr int groups_in_half = 8;
  const auto group_at = [&](int group) {
    return _mm256_broadcastsi128_si256(_mm_loadu_si128(reinterpret_cast<const __m128i*>(table) + group));
  };
  __m256i differences[2 * groups_in_half];
  for (int group = 0; group < 2 * groups_in_half; ++group)
    differences[group] =
        group % groups_in_half == 0 ? group_at(group) : group_at(group) ^ group_at(group - 1);
  Index done = 0;
  for (; done + 32 <= count; done += 32) {
    const __m256i bytes = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(source + done));
    __m256i indices = bytes & _mm256_set1_epi8(0x7f);
    __m256i low = _mm256_setzero_si256();
    __m256i high = low;
    WEFT_UNROLL
    for (int group = 0; group < groups_in_half; ++group) {
      low ^= _mm256_shuffle_epi8(differences[group], indices);
      high ^= _mm256_shuffle_epi8(differences[groups_in_half + group], indices);
      indices = _mm256_sub_epi8(indices, _mm256_set1_epi8(16));
      __asm__("" : "+x"(low), "+x"(high), "+x"(indices));  // or g++ reorders the work, and spills
    }
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(target + done), _mm256_blendv_epi8(low, high, bytes));
  }
  look_up_singly(table, source + done, target + done, count - done);
}
