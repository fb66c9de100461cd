#pragma once

#include <cmath>

#include "weft/detail/families/map/definition.hpp"

namespace weft::inline v1 {

struct LogParams {};

template <>
struct detail::Definition<LogParams> : UnaryMapDefinition<LogParams, "Log"> {
  static double element(const LogParams& /*params*/, double x) { return std::log(x); }
};

/// The natural logarithm of each element: NaN below zero. The output has the input's shape.
template <detail::TypeOf<LogParams> T, class Context = Cpu>
using Log = detail::UnaryFunctor<LogParams, T, Context>;

}  // namespace weft::inline v1
