#pragma once

#include <cmath>

#include "weft/detail/families/map/definition.hpp"

namespace weft::inline v1 {

struct CosParams {};

template <>
struct detail::Definition<CosParams> : UnaryMapDefinition<CosParams, "Cos"> {
  static double element(const CosParams& /*params*/, double x) { return std::cos(x); }
};

/// The cosine of each element, in radians. The output has the input's shape.
template <detail::TypeOf<CosParams> T, class Context = Cpu>
using Cos = detail::UnaryFunctor<CosParams, T, Context>;

}  // namespace weft::inline v1
