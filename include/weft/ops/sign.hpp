#pragma once

#include "weft/detail/families/map/definition.hpp"

namespace weft::inline v1 {

struct SignParams {};

template <>
struct detail::Definition<SignParams> : UnaryMapDefinition<SignParams, "Sign", ArithmeticTypes> {
  template <class Value>
  static Value element(const SignParams& /*params*/, Value x) {
    if (x > 0) return 1;
    return x < 0 ? -1 : x;
  }
};

/// 1 for each positive element and -1 for each negative one. Zeros and NaN stay as they are.
template <detail::TypeOf<SignParams> T, class Context = Cpu>
using Sign = detail::UnaryFunctor<SignParams, T, Context>;

}  // namespace weft::inline v1
