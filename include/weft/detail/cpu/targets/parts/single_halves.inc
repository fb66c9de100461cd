// Loads and stores of halves, for vectors of four lanes that have no instruction to convert them.

WEFT_INLINE Floats load(const half* source) {
  return Floats{float{source[0]}, float{source[1]}, float{source[2]}, float{source[3]}};
}

WEFT_INLINE void store(half* target, Floats values) {
  std::array<float, lanes> wide{};
  store(wide.data(), values);
  for (int lane = 0; lane < lanes; ++lane) target[lane] = half(wide[lane]);
}
