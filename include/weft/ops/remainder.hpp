#pragma once

#include <cmath>

#include "weft/detail/families/map/definition.hpp"

namespace weft::inline v1 {

struct RemainderParams {
  /// Whether the result has the sign of `a`, as in C++, or that of `b`, as in Python.
  bool truncate = false;

  bool operator==(const RemainderParams&) const = default;
};

template <>
struct detail::Definition<RemainderParams> : BinaryMapDefinition<RemainderParams, "Remainder"> {
  template <class Value>
  static Value element(const RemainderParams& params, Value a, Value b) {
    if constexpr (std::is_integral_v<Value>) {
      const Value rest = b == 0 || b == -1 ? 0 : a % b;
      return !params.truncate && rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
    } else {
      const Value rest = std::fmod(a, b);
      if (params.truncate) return rest;
      if (rest == 0) return std::copysign(rest, b);
      return (rest < 0) != (b < 0) ? rest + b : rest;
    }
  }
};

/// What is left of `a` by a division by `b`. The inputs broadcast against each other. A plain integer divided
/// by 0 leaves 0.
template <detail::TypeOf<RemainderParams> T, class Context = Cpu>
using Remainder = detail::BinaryFunctor<RemainderParams, T, Context>;

}  // namespace weft::inline v1
