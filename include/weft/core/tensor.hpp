#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <type_traits>
#include <utility>

#include "weft/core/tensor_view.hpp"
#include "weft/detail/core/buffer.hpp"
#include "weft/detail/core/strided_copy.hpp"

namespace weft::inline v1 {

/// A dense row-major tensor that owns its host memory. Copies are deep. It converts to a `TensorView`.
template <class T>
class Tensor {
  static constexpr bool typed = !std::is_void_v<T>;

 public:
  /// An absent tensor.
  Tensor() = default;

  /// Filled with zeros.
  explicit Tensor(const Shape& shape, Quantization quantization = {}) requires typed
      : Tensor(Zeros{}, {data_type_of<T>, shape, std::move(quantization)}) {}

  /// Filled with zeros.
  template <std::same_as<TensorInfo> Info>
  explicit Tensor(const Info& info) : Tensor(Zeros{}, info) {}

  /// A dense copy of a view.
  template <class From>
  requires std::convertible_to<From*, const T*>
  explicit Tensor(const TensorView<From>& source) : Tensor(source.info()) {
    detail::copy_view(source, view_);
  }

  /// Takes over a typed tensor as an `AnyTensor`.
  template <Element From>
  requires(!typed) Tensor(Tensor<From> other) : buffer_(std::move(other.buffer_)), view_(other.view_) {}

  /// A tensor with the given elements, in row-major order.
  template <class Values = std::initializer_list<T>>
  static Tensor from(const Shape& shape, const Values& values,
                     Quantization quantization = {}) requires typed {
    Tensor tensor(shape, std::move(quantization));
    detail::require(std::size(values) == tensor.size(), "Tensor: found ", std::size(values),
                    " values, expected ", tensor.size(), " for the shape ", shape);
    std::copy(std::begin(values), std::end(values), tensor.data());
    return tensor;
  }

  Tensor(const Tensor& other) { *this = other; }
  Tensor(Tensor&& other) noexcept { *this = std::move(other); }
  ~Tensor() = default;

  Tensor& operator=(const Tensor& other) {
    if (this != &other) *this = other.info().present() ? Tensor(other.view()) : Tensor();
    return *this;
  }

  Tensor& operator=(Tensor&& other) noexcept {
    buffer_ = std::move(other.buffer_);
    view_ = std::exchange(other.view_, {});
    return *this;
  }

  TensorView<T> view() { return view_; }
  TensorView<const T> view() const { return view_; }

  template <class To>
  requires(std::convertible_to<T*, To*> && !std::is_const_v<To>) operator TensorView<To>() { return view_; }

  template <class To>
  requires std::convertible_to<const T*, To*>
  operator TensorView<To>() const { return view_; }

  /// A view with the element type restored. Fails if the tensor holds another.
  template <Element To>
  TensorView<To> as() {
    return view_.template as<To>();
  }

  template <Element To>
  TensorView<const To> as() const {
    return view_.template as<To>();
  }

  T* data() { return view_.data(); }
  const T* data() const { return view_.data(); }
  T* begin() requires typed { return data(); }
  T* end() requires typed { return data() + size(); }
  const T* begin() const requires typed { return data(); }
  const T* end() const requires typed { return data() + size(); }

  const TensorInfo& info() const { return view_.info(); }
  DataType type() const { return view_.type(); }
  const Shape& shape() const { return view_.shape(); }
  const Quantization& quantization() const { return view_.quantization(); }
  int rank() const { return view_.rank(); }
  std::size_t size() const { return info().present() ? view_.size() : 0; }

  /// The element at one index for each axis. Indices are not checked.
  auto& operator()(std::integral auto... indices) requires typed { return view_(indices...); }
  const auto& operator()(std::integral auto... indices) const requires typed { return view_(indices...); }

 private:
  template <class>
  friend class Tensor;

  struct Zeros {
    explicit Zeros() = default;
  };

  Tensor(Zeros /*tag*/, const TensorInfo& info) {
    detail::check_info(info, "Tensor", "the tensor");
    buffer_ = detail::Buffer(info.bytes());
    std::fill_n(buffer_.data(), buffer_.size(), std::byte{});
    view_ = TensorView<T>(buffer_.template as<T>(), info);
  }

  detail::Buffer buffer_;
  TensorView<T> view_;
};

/// A tensor whose element type is known only at run time.
using AnyTensor = Tensor<void>;

}  // namespace weft::inline v1
