#pragma once

#include <cmath>

#include "weft/detail/families/map/definition.hpp"

namespace weft::inline v1 {

struct RsqrtParams {};

template <>
struct detail::Definition<RsqrtParams> : UnaryMapDefinition<RsqrtParams, "Rsqrt"> {
  static double element(const RsqrtParams& /*params*/, double x) { return 1 / std::sqrt(x); }
};

/// `1 / sqrt(x)` of each element: NaN below zero. The output has the input's shape.
template <detail::TypeOf<RsqrtParams> T, class Context = Cpu>
using Rsqrt = detail::UnaryFunctor<RsqrtParams, T, Context>;

}  // namespace weft::inline v1
