#pragma once

#include "weft/detail/families/map/definition.hpp"

namespace weft::inline v1 {

struct NegParams {};

template <>
struct detail::Definition<NegParams> : UnaryMapDefinition<NegParams, "Neg", ArithmeticTypes> {
  static auto element(const NegParams& /*params*/, auto x) { return -wrapping(x); }
};

/// Each element negated. The output has the input's shape.
template <detail::TypeOf<NegParams> T, class Context = Cpu>
using Neg = detail::UnaryFunctor<NegParams, T, Context>;

}  // namespace weft::inline v1
