#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <limits>

#include "weft/core/half.hpp"
#include "weft/detail/core/flags.hpp"
#include "weft/detail/operator/quantized_arithmetic.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// An element of any type as an integer that orders it, so that one sort serves all types. The position
/// breaks ties, which makes the order total and a plain sort stable.
struct Ranked {
  Index rank;
  Index position;

  /// With a `flip` of all ones the smallest element ranks highest. NaN does so either way.
  template <class T>
  static Index rank_of(T element, Index flip = 0) {
    if constexpr (std::integral<T>) {
      return Index{element} ^ flip;
    } else {
      const auto real = static_cast<float>(element);
      const auto bits = std::bit_cast<std::int32_t>(real);
      const Index size = bits & std::numeric_limits<std::int32_t>::max();
      const Index rank = (bits < 0 ? -size : size) ^ flip;
      return is_nan(real) ? std::numeric_limits<Index>::max() : rank;
    }
  }

  /// Whether this one comes first.
  bool operator<(const Ranked& other) const {
    return rank != other.rank ? rank > other.rank : position < other.position;
  }
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS
