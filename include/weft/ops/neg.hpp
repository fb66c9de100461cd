#pragma once

#include "weft/ops/common/map.hpp"

namespace weft::inline v1 {

struct NegParams {};

template <>
struct detail::Definition<NegParams> : UnaryMapDefinition<NegParams, "Neg", ArithmeticTypes> {
  static auto element(const NegParams& /*params*/, auto x) { return -x; }
};

/// Each element negated. The output has the input's shape.
template <detail::TypeOf<NegParams> T, class Backend = Cpu>
using Neg = detail::UnaryFunctor<NegParams, T, Backend>;

}  // namespace weft::inline v1
