template <int Span>
inline Ints load_spans(const std::byte* source, Index /*stride*/) {
  return load_unaligned<Ints>(source);
}

inline void store_bytes(std::byte* target, Ints values) { std::memcpy(target, &values, sizeof values); }

template <class Word, int Span, int Half>
inline Ints zip(Ints a, Ints b) {
  constexpr int count = sizeof(Ints) / sizeof(Word);
  using Words = std::array<Word, count>;
  const std::array both{std::bit_cast<Words>(a), std::bit_cast<Words>(b)};
  Words zipped;
  for (int word = 0; word < count; ++word) zipped[word] = both[word % 2][(Half * count + word) / 2];
  return std::bit_cast<Ints>(zipped);
}

template <class Word>
inline Ints max_words(Ints a, Ints b) {
  using Words = std::array<Word, sizeof(Ints) / sizeof(Word)>;
  auto larger = std::bit_cast<Words>(a);
  const auto others = std::bit_cast<Words>(b);
  for (std::size_t word = 0; word < larger.size(); ++word)
    larger[word] = std::max(larger[word], others[word]);
  return std::bit_cast<Ints>(larger);
}
