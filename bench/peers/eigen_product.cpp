#include "peers/eigen_product.hpp"

#include <Eigen/Core>

void weft::bench::eigen_product(const ProductSize& size, const float* left, const float* right,
                                float* product) {
  using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  Eigen::Map<Matrix>(product, size.rows, size.columns).noalias() =
      Eigen::Map<const Matrix>(left, size.rows, size.depth) *
      Eigen::Map<const Matrix>(right, size.columns, size.depth).transpose();
}
