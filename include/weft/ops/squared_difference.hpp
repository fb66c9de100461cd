#pragma once

#include <cstdint>

#include "weft/detail/families/map/definition.hpp"

namespace weft::inline v1 {

struct SquaredDifferenceParams {};

template <>
struct detail::Definition<SquaredDifferenceParams>
    : BinaryMapDefinition<SquaredDifferenceParams, "SquaredDifference"> {
  static double element(const SquaredDifferenceParams& /*params*/, double a, double b) {
    const double difference = static_cast<float>(a - b);
    return difference * difference;
  }

  static Index element(const SquaredDifferenceParams& /*params*/, Index a, Index b) {
    const std::uint64_t difference = wrapping(a) - wrapping(b);
    return static_cast<Index>(difference * difference);
  }
};

/// `(a - b)^2`. The inputs broadcast against each other.
template <detail::TypeOf<SquaredDifferenceParams> T, class Context = Cpu>
using SquaredDifference = detail::BinaryFunctor<SquaredDifferenceParams, T, Context>;

}  // namespace weft::inline v1
