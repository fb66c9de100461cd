#pragma once

#include <cmath>

#include "weft/detail/families/map/definition.hpp"

namespace weft::inline v1 {

struct SinParams {};

template <>
struct detail::Definition<SinParams> : UnaryMapDefinition<SinParams, "Sin"> {
  static double element(const SinParams& /*params*/, double x) { return std::sin(x); }
};

/// The sine of each element, in radians. The output has the input's shape.
template <detail::TypeOf<SinParams> T, class Context = Cpu>
using Sin = detail::UnaryFunctor<SinParams, T, Context>;

}  // namespace weft::inline v1
