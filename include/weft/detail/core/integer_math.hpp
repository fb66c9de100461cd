#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace weft::inline v1::detail {

/// A count of elements or bytes, or an offset. Signed, because windows reach before the origin.
using Index = std::int64_t;

/// A half-open range of indices.
struct IndexRange {
  Index first = 0;
  Index last = 0;

  Index size() const { return last - first; }
};

/// `value / divisor` rounded up, for a value that is not negative.
template <class T>
constexpr T divide_up(T value, std::type_identity_t<T> divisor) {
  return (value + divisor - 1) / divisor;
}

template <class T>
constexpr T round_up(T value, std::type_identity_t<T> multiple) {
  return divide_up(value, multiple) * multiple;
}

}  // namespace weft::inline v1::detail
