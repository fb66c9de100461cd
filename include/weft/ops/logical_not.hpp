#pragma once

#include "weft/detail/families/map/definition.hpp"

namespace weft::inline v1 {

struct LogicalNotParams {};

template <>
struct detail::Definition<LogicalNotParams>
    : UnaryMapDefinition<LogicalNotParams, "LogicalNot", LogicalTypes> {
  static bool element(const LogicalNotParams& /*params*/, Index x) { return x == 0; }
};

/// The opposite of each boolean. The output has the input's shape.
template <detail::TypeOf<LogicalNotParams> T = bool, class Context = Cpu>
using LogicalNot = detail::UnaryFunctor<LogicalNotParams, T, Context>;

}  // namespace weft::inline v1
