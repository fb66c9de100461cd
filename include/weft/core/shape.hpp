#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <span>
#include <string>

#include "weft/core/error.hpp"
#include "weft/core/limits.hpp"
#include "weft/detail/core/integer_math.hpp"

namespace weft::inline v1 {
namespace detail {

/// Lets one braced list mix integer types.
struct Extent {
  template <std::integral T>
  constexpr Extent(T extent) : value(static_cast<Index>(extent)) {}

  Index value;
};

}  // namespace detail

/// The dimensions of a tensor, outermost first: `Shape{1, 224, 224, 3}`. `Shape{}` is a scalar.
class Shape {
 public:
  static constexpr int max_rank = 6;

  Shape() = default;

  Shape(std::initializer_list<detail::Extent> extents) {
    for (const detail::Extent extent : extents) push_back(extent.value);
  }

  /// From any list of integers, such as a `std::vector<int>`.
  template <class List>
  requires std::integral<std::remove_cvref_t<decltype(*std::begin(std::declval<const List&>()))>>
  explicit Shape(const List& extents) {
    for (const auto extent : extents) push_back(static_cast<std::int64_t>(extent));
  }

  int rank() const { return rank_; }

  /// The number of elements.
  std::int64_t size() const { return size(0, rank_); }

  /// The product of the dimensions from `first` up to, and without, `last`.
  std::int64_t size(int first, int last) const {
    std::uint64_t product = 1;
    for (int axis = first; axis < last; ++axis) product *= static_cast<std::uint64_t>(extents_[axis]);
    return static_cast<std::int64_t>(product);
  }

  std::int64_t operator[](int axis) const { return extents_[axis]; }
  std::int64_t& operator[](int axis) { return extents_[axis]; }
  std::int64_t back() const { return extents_[rank_ - 1]; }
  const std::int64_t* begin() const { return extents_.data(); }
  const std::int64_t* end() const { return extents_.data() + rank_; }

  /// Adds an innermost dimension.
  void push_back(std::int64_t extent) {
    if (rank_ >= max_rank || extent < 0) refuse(extent);
    extents_[rank_++] = extent;
  }

  bool operator==(const Shape&) const = default;

 private:
  [[noreturn]] WEFT_COLD void refuse(std::int64_t extent) const {
    detail::require(rank_ < max_rank, "Shape: found more dimensions than the limit of ", max_rank);
    detail::fail("Shape: dimension ", rank_, " is ", extent, ", expected at least 0");
  }

  std::array<std::int64_t, max_rank> extents_{};
  int rank_ = 0;
};

inline std::string to_string(const Shape& shape) {
  return detail::text(std::span<const std::int64_t>(shape.begin(), shape.end()));
}

/// The distance, in elements, between neighbours along each axis.
using Strides = std::array<std::int64_t, Shape::max_rank>;

namespace detail {

inline Strides dense_strides(const Shape& shape) {
  Strides strides{};
  Index stride = 1;
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    strides[axis] = stride;
    stride *= shape[axis];
  }
  return strides;
}

/// Fails unless the shape is within the limit, which also rules out overflow in any product of its
/// dimensions. Returns the shape.
WEFT_NOINLINE inline const Shape& within_limits(const Shape& shape) {
  double product = 1;
  for (const Index extent : shape) {
    require(extent >= 0, "the shape ", shape, " has a negative dimension");
    product *= static_cast<double>(std::max<Index>(extent, 1));
  }
  require<ResourceError>(product <= static_cast<double>(limits().tensor_elements), "the shape ", shape,
                         " is past the limit of ", limits().tensor_elements, " elements in a tensor");
  return shape;
}

}  // namespace detail
}  // namespace weft::inline v1
