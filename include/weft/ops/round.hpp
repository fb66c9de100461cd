#pragma once

#include <cmath>

#include "weft/detail/families/map/definition.hpp"

namespace weft::inline v1 {

struct RoundParams {};

template <>
struct detail::Definition<RoundParams> : UnaryMapDefinition<RoundParams, "Round"> {
  static double element(const RoundParams& /*params*/, double x) { return std::nearbyint(x); }
};

/// Each element rounded to the nearest integer, and halves to the even one. The output has the input's shape.
template <detail::TypeOf<RoundParams> T, class Context = Cpu>
using Round = detail::UnaryFunctor<RoundParams, T, Context>;

}  // namespace weft::inline v1
