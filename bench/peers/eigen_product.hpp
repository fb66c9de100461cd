#pragma once

namespace weft::bench {

struct ProductSize {
  int rows;
  int columns;
  int depth;
};

/// Multiplies [rows, depth] by the transpose of [columns, depth]. Eigen takes its instruction set from the
/// compiler's flags, so this alone is built with -march=native.
void eigen_product(const ProductSize& size, const float* left, const float* right, float* product);

}  // namespace weft::bench
