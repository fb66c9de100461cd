// See strided_product.hpp.

/// A strip is the columns that one register tile spans.
inline constexpr int strip_vectors = registers / 8;
inline constexpr int strip_width = strip_vectors * lanes;

WEFT_INLINE void transpose_square(Ints (&square)[lanes]) {
  shuffle<std::uint32_t, sizeof(Ints), lanes>(square);
}

/// As many rows as leave a register for each vector of the right matrix, and some for the left one's
/// elements.
constexpr int strip_rows(int vectors) {
  constexpr int spare = lanes == 4 ? 5 : 2;
  return std::min((registers - spare) / vectors - 1, 8);
}

/// Multiplies tiles of `Rows` rows from `first` on, for as long as they fit, and returns where they end.
template <int Rows, int Vectors>
WEFT_NOINLINE Index multiply_strided_tiles(const StridedProduct& product, Index first) {
  const Index left_row = product.left_row;
  const auto last_lanes = static_cast<int>(product.columns) - (Vectors - 1) * lanes;
  for (; first + Rows <= product.rows; first += Rows) {
    float* const target = product.target + first * product.target_row;
    Floats sums[Rows][Vectors];
    WEFT_UNROLL
    for (int sum = 0; sum < Rows * Vectors; ++sum) {
      const float* const place = target + sum / Vectors * product.target_row + sum % Vectors * lanes;
      sums[sum / Vectors][sum % Vectors] = product.adds ? load(place) : broadcast(0.0F);
    }
    const float* left = product.left + first * left_row;
    const float* right = product.right;
    for (Index steps = product.depth; steps > 0; --steps) {
      Floats columns[Vectors];
      WEFT_UNROLL
      for (int vector = 0; vector < Vectors; ++vector) columns[vector] = load(right + vector * lanes);
      WEFT_UNROLL
      for (int row = 0; row < Rows; ++row) {
        const auto input = FloatDot::load_input(left + row * left_row);
        WEFT_UNROLL
        for (int vector = 0; vector < Vectors; ++vector)
          sums[row][vector] = FloatDot::add(sums[row][vector], input, columns[vector]);
      }
      left += product.left_step;
      right += product.right_step;
    }
    const Index target_row = product.target_row;
    WEFT_UNROLL
    for (int sum = 0; sum < Rows * Vectors; ++sum) {
      float* const place = target + sum / Vectors * target_row + sum % Vectors * lanes;
      if (sum % Vectors < Vectors - 1 || last_lanes == lanes) {
        store(place, sums[sum / Vectors][sum % Vectors]);
      } else {
        store(place, sums[sum / Vectors][sum % Vectors], last_lanes);
      }
    }
  }
  return first;
}

/// For at most `Vectors` vectors of columns.
template <int Vectors = strip_vectors>
void multiply_strip(const StridedProduct& product) {
  if constexpr (Vectors > 1) {
    if (product.columns <= (Vectors - 1) * lanes) return multiply_strip<Vectors - 1>(product);
  }
  Index done = multiply_strided_tiles<strip_rows(Vectors), Vectors>(product, 0);
  if (done + 2 <= product.rows) done = multiply_strided_tiles<2, Vectors>(product, done);
  if (done < product.rows) multiply_strided_tiles<1, Vectors>(product, done);
}

inline void multiply_strided(const StridedProduct& product) {
  StridedProduct strip = product;
  for (Index first = 0; first < product.columns; first += strip_width) {
    strip.right = product.right + first;
    strip.target = product.target + first;
    strip.columns = std::min<Index>(product.columns - first, strip_width);
    multiply_strip(strip);
  }
}
