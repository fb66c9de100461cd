template <class T>
void add_residual(const ResidualConstants& constants, std::byte* results, const std::byte* residual,
                  Index size) {
  auto* const left = reinterpret_cast<T*>(results);
  const auto* const right = reinterpret_cast<const T*>(residual);
  if constexpr (std::is_integral_v<T>) {
    const VectorRounding round(constants.rounding);
    const Ints left_weight = broadcast(constants.sum.left);
    const Ints right_weight = broadcast(constants.sum.right);
    const Ints offset = broadcast(constants.offset);
    const Floats scale = broadcast(constants.sum.scale);
    for_each_vector(size, [&](Index at, auto count) {
      const Ints sum = load(left + at, count) * left_weight + load(right + at, count) * right_weight + offset;
      store_low_bytes(reinterpret_cast<std::uint8_t*>(left + at), round(to_floats(sum) * scale), count);
    });
  } else {
    const Floats low = broadcast(constants.activation.min);
    const Floats high = broadcast(constants.activation.max);
    for_each_vector(size, [&](Index at, auto count) {
      store(left + at, clamp(load(left + at, count) + load(right + at, count), low, high), count);
    });
  }
}
