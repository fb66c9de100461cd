// The shuffles of zips.hpp, for the targets that xsimd serves.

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

template <class Word>
WEFT_INLINE Ints max_words(Ints a, Ints b) {
  using Words = xsimd::batch<Word, Architecture>;
  return std::bit_cast<Ints>(xsimd::max(std::bit_cast<Words>(a), std::bit_cast<Words>(b)));
}
