#pragma once

#include "weft/detail/families/map/definition.hpp"

namespace weft::inline v1 {

struct MinimumParams {};

template <>
struct detail::Definition<MinimumParams> : BinaryMapDefinition<MinimumParams, "Minimum"> {
  static auto element(const MinimumParams& /*params*/, auto a, auto b) {
    return b < a || is_nan(static_cast<float>(b)) ? b : a;
  }
};

/// The smaller of `a` and `b`, or NaN if either is. The inputs broadcast against each other.
template <detail::TypeOf<MinimumParams> T, class Context = Cpu>
using Minimum = detail::BinaryFunctor<MinimumParams, T, Context>;

}  // namespace weft::inline v1
