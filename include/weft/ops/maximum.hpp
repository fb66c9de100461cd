#pragma once

#include "weft/detail/families/map/definition.hpp"

namespace weft::inline v1 {

struct MaximumParams {};

template <>
struct detail::Definition<MaximumParams> : BinaryMapDefinition<MaximumParams, "Maximum"> {
  static auto element(const MaximumParams& /*params*/, auto a, auto b) {
    return a < b || is_nan(static_cast<float>(b)) ? b : a;
  }
};

/// The larger of `a` and `b`, or NaN if either is. The inputs broadcast against each other.
template <detail::TypeOf<MaximumParams> T, class Context = Cpu>
using Maximum = detail::BinaryFunctor<MaximumParams, T, Context>;

}  // namespace weft::inline v1
