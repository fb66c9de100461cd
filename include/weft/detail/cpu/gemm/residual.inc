template <class T>
void add_residual(const ResidualConstants& constants, std::byte* results, const std::byte* residual,
                  Index size) {
  auto* const left = reinterpret_cast<T*>(results);
  const auto* const right = reinterpret_cast<const T*>(residual);
  if constexpr (std::is_integral_v<T>) {
    const ByteRounding rounding(constants.rounding, std::is_signed_v<T>);
    const Ints left_weight = broadcast(constants.sum.left);
    const Ints right_weight = broadcast(constants.sum.right);
    const Ints offset = broadcast(constants.offset);
    const Floats scale = broadcast(constants.sum.scale);
    const auto steps_at = [&](Index at, auto count) {
      return to_floats(load(left + at, count) * left_weight + load(right + at, count) * right_weight +
                       offset) *
             scale;
    };
    auto* const bytes = reinterpret_cast<std::uint8_t*>(results);
    Index done = 0;
    for (; done + 4 * lanes <= size; done += 4 * lanes) {
      Floats steps[4];
      WEFT_UNROLL
      for (int vector = 0; vector < 4; ++vector) steps[vector] = steps_at(done + vector * lanes, Full{});
      rounding.store(bytes + done, steps, 4 * lanes);
    }
    for (; done < size; done += lanes) {
      const auto count = static_cast<int>(std::min<Index>(size - done, lanes));
      const Floats steps[1] = {steps_at(done, count)};
      rounding.store(bytes + done, steps, count);
    }
  } else {
    const Floats low = broadcast(constants.activation.min);
    const Floats high = broadcast(constants.activation.max);
    for_each_vector(size, [&](Index at, auto count) {
      store(left + at, clamp(load(left + at, count) + load(right + at, count), low, high), count);
    });
  }
}
