#pragma once

#include "weft/detail/families/map/definition.hpp"

namespace weft::inline v1 {

struct PreluParams {};

template <>
struct detail::Definition<PreluParams> : BinaryMapDefinition<PreluParams, "Prelu", RealTypes> {
  static double element(const PreluParams& /*params*/, double x, double alpha) {
    return x < 0 ? alpha * x : x;
  }
};

/// `prelu(x, alpha, y)`: `x` where it is not negative, and `alpha * x` elsewhere. The inputs broadcast, so
/// an `alpha` [C] gives each channel of [N, H, W, C] its own slope.
template <detail::TypeOf<PreluParams> T, class Context = Cpu>
using Prelu = detail::BinaryFunctor<PreluParams, T, Context>;

}  // namespace weft::inline v1
