#pragma once

#include <cmath>

#include "weft/detail/families/map/definition.hpp"

namespace weft::inline v1 {

struct SqrtParams {};

template <>
struct detail::Definition<SqrtParams> : UnaryMapDefinition<SqrtParams, "Sqrt"> {
  static double element(const SqrtParams& /*params*/, double x) { return std::sqrt(x); }
};

/// The square root of each element: NaN below zero. The output has the input's shape.
template <detail::TypeOf<SqrtParams> T, class Context = Cpu>
using Sqrt = detail::UnaryFunctor<SqrtParams, T, Context>;

}  // namespace weft::inline v1
