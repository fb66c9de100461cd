template <class T>
void stretch(T* values, Index size) {
  for_each_vector(size, [&](Index offset, auto count) {
    const Floats result = fma(load_floats(values + offset, count), broadcast(-1.5F), broadcast(100.0F));
    if constexpr (std::is_integral_v<T>) {
      store(values + offset, round_to_ints(result), count);
    } else {
      store(values + offset, result, count);
    }
  });
}

inline bool folds_are_right() {
  std::array<std::int32_t, lanes> bits{};
  for (int lane = 0; lane < lanes; ++lane) bits[lane] = 1 << (lane + 1) % lanes;
  const Ints ints = load(bits.data());
  const Floats floats = select(to_floats(ints) < broadcast(2.0F), broadcast(-3.0F), to_floats(ints));
  return sum_of(ints) == (1 << lanes) - 1 && max_of(ints) == 1 << (lanes - 1) && min_of(floats) == -3 &&
         sum_of(floats) == (1 << lanes) - 5;
}
