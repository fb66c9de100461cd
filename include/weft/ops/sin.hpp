#pragma once

#include <cmath>

#include "weft/ops/common/map.hpp"

namespace weft::inline v1 {

struct SinParams {};

template <>
struct detail::Definition<SinParams> : UnaryMapDefinition<SinParams, "Sin"> {
  static double element(const SinParams& /*params*/, double x) { return std::sin(x); }
};

/// The sine of each element, in radians. The output has the input's shape.
template <detail::TypeOf<SinParams> T, class Backend = Cpu>
using Sin = detail::UnaryFunctor<SinParams, T, Backend>;

}  // namespace weft::inline v1
