#include "weft/eigen.hpp"

#include <type_traits>
#include <utility>

#include "support/catch.hpp"
#include "weft/ops/abs.hpp"
#include "weft/ops/reference.hpp"

namespace weft::test::eigen_test {
namespace {

using RowMatrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using RowTensor = Eigen::Tensor<float, 3, Eigen::RowMajor>;

static_assert(std::is_same_v<decltype(view_of(std::declval<RowMatrix&>())), TensorView<float>>);
static_assert(std::is_same_v<decltype(view_of(std::declval<const RowMatrix&>())), TensorView<const float>>);
static_assert(std::is_same_v<decltype(view_of(std::declval<const RowTensor&>())), TensorView<const float>>);
static_assert(detail::TemporaryOwner<RowMatrix> && detail::TemporaryOwner<RowTensor>);
static_assert(!detail::TemporaryOwner<Eigen::Map<RowMatrix>> &&
              !detail::TemporaryOwner<Eigen::TensorMap<RowTensor>>);

TEST_CASE("an operator reads and writes blocks of Eigen matrices") {
  const RowMatrix x = RowMatrix::Random(5, 7);
  RowMatrix y = RowMatrix::Zero(4, 4);
  CHECK(view_of(x).data() == x.data());
  Abs<float, Reference>(Reference{})(view_of(x.block(1, 2, 2, 3)), view_of(y.topRightCorner(2, 3)));
  RowMatrix expected = RowMatrix::Zero(4, 4);
  expected.topRightCorner(2, 3) = x.block(1, 2, 2, 3).cwiseAbs();
  CHECK(y == expected);
}

TEST_CASE("a column-major matrix fits only as a vector or transposed") {
  Eigen::MatrixXf matrix = Eigen::MatrixXf::Random(2, 3);
  CHECK_THROWS_WITH(view_of(matrix), mentions("Eigen::RowMajor"));
  CHECK_THROWS_WITH(view_of(matrix.row(0)), mentions("2 elements apart"));
  CHECK(view_of(matrix.col(1)).shape() == Shape{2});
  CHECK(view_of(matrix.leftCols(1)).shape() == Shape{2, 1});
  CHECK(view_of(matrix.transpose())(2, 1) == matrix(1, 2));
}

TEST_CASE("Eigen tensors become views") {
  RowTensor tensor(2, 3, 4);
  tensor.setZero();
  view_of(tensor)(1, 2, 1) = 5;
  CHECK(tensor(1, 2, 1) == 5);
  CHECK(view_of(Eigen::TensorMap<RowTensor>(tensor.data(), 4, 3, 2)).shape() == Shape{4, 3, 2});
  Eigen::TensorFixedSize<std::int8_t, Eigen::Sizes<2, 5>, Eigen::RowMajor> fixed;
  CHECK(view_of(fixed, {.scale = 0.5F}).info() == TensorInfo{DataType::int8, {2, 5}, {0.5F}});
  Eigen::Tensor<float, 2> columns(2, 3);
  CHECK_THROWS_WITH(view_of(columns), mentions("column-major"));
}

TEST_CASE("views become Eigen maps") {
  auto tensor = Tensor<float>::from({2, 3}, {1, 2, 3, 4, 5, 6});
  as_eigen_matrix(tensor).row(1) *= 2;
  CHECK(tensor(1, 0) == 8);
  CHECK(as_eigen_tensor<2>(std::as_const(tensor))(1, 2) == 12);
  CHECK(as_eigen_matrix(TensorView<const float>(tensor.data(), {3})).sum() == 6);

  const auto left = TensorView<const float>(tensor.data(), {2, 2}).with_strides({3, 1});
  CHECK(as_eigen_matrix(left).sum() == 21);
  CHECK_THROWS_WITH(as_eigen_tensor<2>(left), mentions("expected a dense one"));
  CHECK_THROWS_WITH(as_eigen_tensor<3>(tensor), mentions("expected rank 3"));
  CHECK_THROWS_WITH(as_eigen_matrix(TensorView<float>(tensor.data(), {1, 2, 3})), mentions("rank 1 or 2"));
}

TEST_CASE("the two half types stand for each other") {
  Eigen::Matrix<Eigen::half, 2, 1> vector(Eigen::half(1.5F), Eigen::half(-2));
  const TensorView<half> view = view_of(vector);
  CHECK(view.data() == static_cast<void*>(vector.data()));
  CHECK(as_eigen_matrix(view)(1, 0) == Eigen::half(-2));
}

}  // namespace
}  // namespace weft::test::eigen_test
