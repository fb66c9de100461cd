#pragma once

#include <cmath>

#include "weft/detail/families/map/definition.hpp"

namespace weft::inline v1 {

struct ExpParams {};

template <>
struct detail::Definition<ExpParams> : UnaryMapDefinition<ExpParams, "Exp"> {
  static double element(const ExpParams& /*params*/, double x) { return std::exp(x); }
};

/// e to the power of each element. The output has the input's shape.
template <detail::TypeOf<ExpParams> T, class Context = Cpu>
using Exp = detail::UnaryFunctor<ExpParams, T, Context>;

}  // namespace weft::inline v1
