#pragma once

#include "weft/detail/families/map/definition.hpp"

namespace weft::inline v1 {

struct DivParams {
  Clamp activation{};
  /// Whether an integer quotient is rounded toward zero, as in C++ and TFLite, or toward minus infinity.
  bool truncate = false;

  bool operator==(const DivParams&) const = default;
};

template <>
struct detail::Definition<DivParams> : BinaryMapDefinition<DivParams, "Div"> {
  static double element(const DivParams& /*params*/, double a, double b) { return a / b; }

  static Index element(const DivParams& params, Index a, Index b) {
    return params.truncate ? truncated_quotient(a, b) : floor_quotient(a, b);
  }
};

/// `a / b`. The inputs broadcast against each other. A plain integer divided by 0 gives 0.
template <detail::TypeOf<DivParams> T, class Context = Cpu>
using Div = detail::BinaryFunctor<DivParams, T, Context>;

}  // namespace weft::inline v1
