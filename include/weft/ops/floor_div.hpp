#pragma once

#include <cmath>

#include "weft/detail/families/map/definition.hpp"

namespace weft::inline v1 {

struct FloorDivParams {};

template <>
struct detail::Definition<FloorDivParams> : BinaryMapDefinition<FloorDivParams, "FloorDiv"> {
  static double element(const FloorDivParams& /*params*/, double a, double b) {
    return std::floor(static_cast<float>(a / b));
  }
  static Index element(const FloorDivParams& /*params*/, Index a, Index b) { return floor_quotient(a, b); }
};

/// `floor(a / b)`. The inputs broadcast against each other. A plain integer divided by 0 gives 0.
template <detail::TypeOf<FloorDivParams> T, class Context = Cpu>
using FloorDiv = detail::BinaryFunctor<FloorDivParams, T, Context>;

}  // namespace weft::inline v1
