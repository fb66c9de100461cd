#pragma once

#include <cmath>

#include "weft/detail/families/map/definition.hpp"

namespace weft::inline v1 {

struct ErfParams {};

template <>
struct detail::Definition<ErfParams> : UnaryMapDefinition<ErfParams, "Erf"> {
  static double element(const ErfParams& /*params*/, double x) { return std::erf(x); }
};

/// The error function of each element. The output has the input's shape.
template <detail::TypeOf<ErfParams> T, class Context = Cpu>
using Erf = detail::UnaryFunctor<ErfParams, T, Context>;

}  // namespace weft::inline v1
