// See float_matmul.hpp.

/// Copies up to a strip of columns into rows of `strip_width` floats. Its rows are padded to whole vectors.
inline void copy_strip(const float* source, Index stride, Index depth, Index columns, float* target) {
  for (Index step = 0; step < depth; ++step, source += stride, target += strip_width)
    for_each_vector(columns, [&](Index at, auto count) { store(target + at, load(source + at, count)); });
}

/// The same from columns that are contiguous and `stride` apart. The depth is padded to whole vectors too.
inline void transpose_strip(const float* source, Index stride, Index depth, Index columns, float* target) {
  for (Index first = 0; first < columns; first += lanes) {
    for_each_vector(depth, [&](Index step, auto count) {
      Ints square[lanes];
      WEFT_UNROLL
      for (int lane = 0; lane < lanes; ++lane)
        square[lane] = as_ints(load(source + std::min(first + lane, columns - 1) * stride + step, count));
      transpose_square(square);
      WEFT_UNROLL
      for (int lane = 0; lane < lanes; ++lane)
        store(target + (step + lane) * strip_width + first, as_floats(square[lane]));
    });
  }
}

/// A product of one contiguous row with columns that are contiguous too, and `right_step` apart. It is a dot
/// product for each column, so nothing is transposed.
inline void multiply_row_by_columns(const StridedProduct& product) {
  constexpr int together = 4;
  for (Index first = 0; first < product.columns; first += together) {
    const float* columns[together];
    Floats sums[together];
    WEFT_UNROLL
    for (int column = 0; column < together; ++column) {
      columns[column] = product.right + std::min(first + column, product.columns - 1) * product.right_step;
      sums[column] = broadcast(0.F);
    }
    for_each_vector(product.depth, [&](Index at, auto count) {
      const Floats inputs = load(product.left + at, count);
      WEFT_UNROLL
      for (int column = 0; column < together; ++column)
        sums[column] = fma(inputs, load(columns[column] + at, count), sums[column]);
    });
    WEFT_UNROLL
    for (int column = 0; column < together; ++column) {
      if (first + column < product.columns) product.target[first + column] = sum_of(sums[column]);
    }
  }
}
