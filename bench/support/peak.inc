// A register tile of independent multiply-accumulates, on operands that stay in the first-level cache.

/// Returns the number of operations that it did.
template <class Dot>
double peak_loop(const void* operands, int steps) {
  constexpr int rows = registers / 2 - 2;
  constexpr int columns = 2;
  const auto* inputs = static_cast<const typename Dot::Input*>(operands);
  const auto* weights = static_cast<const typename Dot::Weight*>(operands);
  typename Dot::Sum sums[rows][columns];
  const auto zero =
      broadcast(std::conditional_t<std::is_same_v<typename Dot::Sum, Floats>, float, std::int32_t>{});
  WEFT_UNROLL
  for (int row = 0; row < rows; ++row) sums[row][0] = sums[row][1] = zero;
  for (int step = 0; step < steps; ++step) {
    const int first = step % 8 * lanes * Dot::depth;
    const auto left = Dot::load_weights(weights + first);
    const auto right = Dot::load_weights(weights + first + lanes * Dot::depth);
    WEFT_UNROLL
    for (int row = 0; row < rows; ++row) {
      const auto input = Dot::load_input(inputs + first + row * Dot::depth);
      sums[row][0] = Dot::add(sums[row][0], input, left);
      sums[row][1] = Dot::add(sums[row][1], input, right);
    }
  }
  auto total = zero;
  WEFT_UNROLL
  for (int row = 0; row < rows; ++row) total = total + sums[row][0] + sums[row][1];
  benchmark::DoNotOptimize(sum_of(total));
  return 2.0 * steps * rows * columns * lanes * Dot::depth;
}

inline auto best_peak_loop(Features features, DataType type) -> double (*)(const void*, int) {
  if (!is_8bit(type)) return &peak_loop<FloatDot>;
  return visit_best_dot(ByteDots{}, features, []<class Dot>(Dot) { return &peak_loop<Dot>; });
}
