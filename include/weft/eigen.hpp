#pragma once

// Eigen's matrices, arrays and tensors as weft's views, and back. Nothing is copied, so the original must
// outlive the result. weft is row-major and Eigen's default is not: declare `Eigen::RowMajor`, or pass a
// column-major matrix's `transpose()`. `Eigen::half` and `weft::half` stand for each other.

#include <algorithm>
#include <concepts>
#include <type_traits>
#include <utility>

#include <Eigen/Core>
#include <unsupported/Eigen/CXX11/Tensor>

#include "weft/core/tensor.hpp"

namespace weft::inline v1 {
namespace detail {

/// `To`, const if `Like` is.
template <class Like, class To>
using ConstLike = std::conditional_t<std::is_const_v<Like>, const To, To>;

/// A pointer with the element type `From` replaced by `To`, which has the same bits.
template <class From, class To, class T>
auto* exchange_element(T* pointer) {
  if constexpr (std::same_as<std::remove_const_t<T>, From>) {
    return reinterpret_cast<ConstLike<T, To>*>(pointer);
  } else {
    return pointer;
  }
}

template <class T>
using EigenScalar =
    std::conditional_t<std::same_as<const T, const half>, Eigen::half, std::remove_const_t<T>>;

/// A matrix or an array whose elements are in memory, as opposed to an expression.
template <class Object>
concept EigenDense = requires(Object& object) {
  object.data();
  object.rowStride();
};

template <class Object>
concept EigenTensor = requires(Object& object) {
  object.data();
  object.dimensions();
  Object::NumIndices;
};

template <class Object>
concept HasView = requires(Object& object) {
  object.view();
};

/// Whether a view of the object would outlive its memory.
template <class Reference, class Object = std::remove_cvref_t<Reference>>
concept TemporaryOwner = !std::is_lvalue_reference_v<Reference> &&
                         (std::derived_from<Object, Eigen::PlainObjectBase<Object>> ||
                          (EigenTensor<Object> && !requires { typename Object::StoragePointerType; }));

template <class T>
TensorView<T> view_of_matrix(T* data, const Shape& shape, const Strides& strides, Quantization quantization) {
  require(shape.back() <= 1 || shape.size() == 0 || strides[shape.rank() - 1] == 1,
          "view_of: neighbours along the last axis of ", shape, " are ", strides[shape.rank() - 1],
          " elements apart, expected 1: use Eigen::RowMajor, or the transpose() of a column-major matrix");
  return TensorView<T>(data, shape, std::move(quantization)).with_strides(strides);
}

}  // namespace detail

/// A view [rows, columns] of a matrix, an array, a map or a block of one; or [size] of a vector type.
template <class Object>
requires detail::EigenDense<std::remove_reference_t<Object>>
auto view_of(Object&& matrix, Quantization quantization = {}) {
  static_assert(!detail::TemporaryOwner<Object>, "view_of: the view would outlive this temporary matrix");
  auto* const data = detail::exchange_element<Eigen::half, half>(matrix.data());
  if constexpr (std::remove_cvref_t<Object>::IsVectorAtCompileTime) {
    return detail::view_of_matrix(data, {matrix.size()}, {matrix.innerStride()}, std::move(quantization));
  } else {
    return detail::view_of_matrix(data, {matrix.rows(), matrix.cols()},
                                  {matrix.rowStride(), matrix.colStride()}, std::move(quantization));
  }
}

/// A view, of the same dimensions, of an `Eigen::Tensor`, `TensorFixedSize` or `TensorMap`.
template <class Object>
requires detail::EigenTensor<std::remove_reference_t<Object>>
auto view_of(Object&& tensor, Quantization quantization = {}) {
  static_assert(!detail::TemporaryOwner<Object>, "view_of: the view would outlive this temporary tensor");
  using Plain = std::remove_cvref_t<Object>;
  Shape shape;
  for (int axis = 0; axis < int{Plain::NumIndices}; ++axis) shape.push_back(tensor.dimension(axis));
  const auto long_axes = std::count_if(shape.begin(), shape.end(), [](auto extent) { return extent > 1; });
  detail::require(int{Plain::Layout} == int{Eigen::RowMajor} || long_axes <= 1, "view_of: the tensor ", shape,
                  " is column-major, expected Eigen::RowMajor");
  auto* const data = detail::exchange_element<Eigen::half, half>(tensor.data());
  return TensorView<std::remove_pointer_t<decltype(data)>>(data, shape, std::move(quantization));
}

/// A row-major `Eigen::Map` of a view [rows, columns], which may have gaps between its rows. A view [size]
/// becomes one column.
template <Element T>
auto as_eigen_matrix(const TensorView<T>& view) {
  detail::require(view.rank() == 1 || view.rank() == 2, "as_eigen_matrix: the view has the shape ",
                  view.shape(), ", expected rank 1 or 2");
  auto* const data = detail::exchange_element<half, Eigen::half>(view.data());
  using Matrix = Eigen::Matrix<detail::EigenScalar<T>, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const Eigen::Index columns = view.shape().size(1, view.rank());
  const Eigen::OuterStride<> stride(view.is_dense() ? columns : view.strides()[0]);
  return Eigen::Map<detail::ConstLike<T, Matrix>, Eigen::Unaligned, Eigen::OuterStride<>>(
      data, view.shape()[0], columns, stride);
}

/// A row-major `Eigen::TensorMap` of a dense view of rank `Rank`.
template <int Rank, Element T>
auto as_eigen_tensor(const TensorView<T>& view) {
  detail::require(view.rank() == Rank, "as_eigen_tensor: the view has the shape ", view.shape(),
                  ", expected rank ", Rank);
  detail::require(view.is_dense(),
                  "as_eigen_tensor: the view has gaps between its rows, expected a dense one");
  auto* const data = detail::exchange_element<half, Eigen::half>(view.data());
  using Plain = Eigen::Tensor<detail::EigenScalar<T>, Rank, Eigen::RowMajor>;
  Eigen::array<Eigen::Index, Rank> dimensions;
  for (int axis = 0; axis < Rank; ++axis) dimensions[axis] = view.shape()[axis];
  return Eigen::TensorMap<detail::ConstLike<T, Plain>>(data, dimensions);
}

/// The same of a `Tensor`.
auto as_eigen_matrix(detail::HasView auto& tensor) { return as_eigen_matrix(tensor.view()); }

template <int Rank>
auto as_eigen_tensor(detail::HasView auto& tensor) {
  return as_eigen_tensor<Rank>(tensor.view());
}

}  // namespace weft::inline v1
