// The shuffles of zips.hpp, by the compiler's own, given `load_lanes`.

template <int Span>
WEFT_INLINE Ints load_spans(const std::byte* source, Index stride) {
  if constexpr (Span < sizeof(Ints)) return load_lanes(source, stride);
  Ints values;
  std::memcpy(static_cast<void*>(&values), source, sizeof values);
  return values;
}

WEFT_INLINE void store_bytes(std::byte* target, Ints values) { std::memcpy(target, &values, sizeof values); }

template <class Word, int Width, int Half, int... Lane>
WEFT_INLINE Ints zip(Ints a, Ints b, std::integer_sequence<int, Lane...> /*lanes*/) {
  using Words [[gnu::vector_size(sizeof(Ints))]] = Word;
  constexpr int count = sizeof...(Lane);
  return __builtin_bit_cast(
      Ints, __builtin_shufflevector(
                __builtin_bit_cast(Words, a), __builtin_bit_cast(Words, b),
                (Lane % 2 * count + Lane / Width * Width + (Half * Width + Lane % Width) / 2)...));
}

template <class Word, int Span, int Half>
WEFT_INLINE Ints zip(Ints a, Ints b) {
  return zip<Word, Span / sizeof(Word), Half>(a, b,
                                              std::make_integer_sequence<int, sizeof(Ints) / sizeof(Word)>{});
}

template <class Word>
WEFT_INLINE Ints max_words(Ints a, Ints b) {
  using Words [[gnu::vector_size(sizeof(Ints))]] = Word;
  const auto first = __builtin_bit_cast(Words, a);
  const auto second = __builtin_bit_cast(Words, b);
  return __builtin_bit_cast(Ints, first > second ? first : second);
}
