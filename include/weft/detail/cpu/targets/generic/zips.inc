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
