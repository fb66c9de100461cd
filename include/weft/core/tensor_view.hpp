#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "weft/core/tensor_info.hpp"

namespace weft::inline v1 {

/// A row-major tensor in host memory that someone else owns. It needs no slack and no alignment beyond
/// its element's. `T` is const for a read-only view, and `void` where the type is known only at run time.
template <class T>
class TensorView {
  static constexpr bool typed = !std::is_void_v<T>;

 public:
  /// An absent tensor.
  TensorView() = default;

  TensorView(T* data, const Shape& shape, Quantization quantization = {}) requires typed
      : TensorView(data, TensorInfo{data_type_of<T>, shape, std::move(quantization)}) {}

  WEFT_NOINLINE TensorView(T* data, TensorInfo info)
      : data_(data),
        info_(std::move(info)),
        strides_(detail::dense_strides(detail::within_limits(info_.shape))) {
    if constexpr (typed) {
      detail::require(type() == data_type_of<T>, "the tensor holds ", type(), ", expected ", data_type_of<T>);
    }
  }

  /// Adds `const`, forgets the element type, or both.
  template <class From>
  requires std::convertible_to<From*, T*> TensorView(const TensorView<From>& other)
      : data_(other.data()), info_(other.info()), strides_(other.strides()), dense_(other.is_dense()) {}

  /// The same memory with gaps between rows, as in a padded camera frame. Strides count elements, one
  /// for each axis; the innermost is 1.
  TensorView with_strides(const Strides& strides) const {
    TensorView strided = *this;
    strided.strides_ = strides;
    strided.dense_ = true;
    std::int64_t reach = 1;
    for (int axis = rank() - 1; axis >= 0 && size() > 0; --axis) {
      if (shape()[axis] == 1) continue;
      const bool innermost = axis == rank() - 1;
      detail::require(innermost ? strides[axis] == 1 : strides[axis] >= reach,
                      "TensorView: the stride of axis ", axis, " is ", strides[axis], ", expected ",
                      innermost ? "" : "at least ", reach);
      strided.dense_ = strided.dense_ && strides[axis] == reach;
      reach += (shape()[axis] - 1) * strides[axis];
    }
    return strided;
  }

  /// The view with its element type restored. Fails if it holds another.
  template <Element To>
  auto as() const {
    using Typed = std::conditional_t<std::is_const_v<T>, const To, To>;
    const TensorView<Typed> view(static_cast<Typed*>(data_), info_);
    return dense_ ? view : view.with_strides(strides_);
  }

  T* data() const { return data_; }
  const TensorInfo& info() const { return info_; }
  DataType type() const { return info_.type; }
  const Shape& shape() const { return info_.shape; }
  const Quantization& quantization() const { return info_.quantization; }
  const Strides& strides() const { return strides_; }
  int rank() const { return info_.shape.rank(); }
  std::size_t size() const { return static_cast<std::size_t>(info_.shape.size()); }
  bool is_dense() const { return dense_; }

  /// The element at one index for each axis. Indices are not checked.
  template <std::integral... Indices>
  auto& operator()(Indices... indices) const requires typed {
    [[maybe_unused]] std::size_t axis = 0;
    std::int64_t offset = 0;
    ((offset += static_cast<std::int64_t>(indices) * strides_[axis++]), ...);
    return data_[offset];
  }

 private:
  T* data_ = nullptr;
  TensorInfo info_;
  Strides strides_{};
  bool dense_ = true;
};

using AnyView = TensorView<void>;
using AnyConstView = TensorView<const void>;

namespace detail {

/// A view's memory as `T`, unchecked: for kernels, whose arguments have been validated.
template <class T = std::byte>
T* data_as(const AnyView& view) {
  return static_cast<T*>(view.data());
}

template <class T = std::byte>
const T* data_as(const AnyConstView& view) {
  return static_cast<const T*>(view.data());
}

}  // namespace detail
}  // namespace weft::inline v1
