#pragma once

#include <cmath>

#include "weft/detail/families/map/definition.hpp"

namespace weft::inline v1 {

struct AbsParams {};

template <>
struct detail::Definition<AbsParams> : UnaryMapDefinition<AbsParams, "Abs", ArithmeticTypes> {
  static auto element(const AbsParams& /*params*/, auto x) { return magnitude(x); }
};

/// The absolute value of each element. The output has the input's shape.
template <detail::TypeOf<AbsParams> T, class Context = Cpu>
using Abs = detail::UnaryFunctor<AbsParams, T, Context>;

}  // namespace weft::inline v1
