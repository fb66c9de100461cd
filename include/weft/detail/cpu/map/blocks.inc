/// A vector of copies of one element.
template <class Word>
WEFT_INLINE Ints repeated(const std::byte* element) {
  const auto word = load_unaligned<Word>(element);
  if constexpr (sizeof(Word) <= sizeof(std::int32_t)) {
    constexpr std::uint32_t ones = ~0U / std::numeric_limits<Word>::max();
    return broadcast(static_cast<std::int32_t>(word * ones));
  } else {
    std::array<Word, lanes / 2> words;
    words.fill(word);
    return load(std::bit_cast<std::array<std::int32_t, lanes>>(words).data());
  }
}

/// Each stretch ends in a whole vector, whose excess the next overwrites.
template <class Word>
WEFT_INLINE void repeat_words(Repetition repetition, std::byte* target) {
  for (Index index = 0; index < repetition.elements; ++index, target += repetition.stretch_bytes) {
    const Ints pattern = repeated<Word>(repetition.source + index * repetition.stride);
    for (Index at = 0; at < repetition.stretch_bytes; at += sizeof(Ints))
      std::memcpy(target + at, &pattern, sizeof(Ints));
  }
}

inline void repeat_elements(const Repetition& repetition, std::byte* target) {
  switch (repetition.element_bytes) {
    case 1: return repeat_words<std::uint8_t>(repetition, target);
    case 2: return repeat_words<std::uint16_t>(repetition, target);
    case 4: return repeat_words<std::uint32_t>(repetition, target);
    default: return repeat_words<std::uint64_t>(repetition, target);
  }
}
