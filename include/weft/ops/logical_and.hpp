#pragma once

#include "weft/detail/families/map/definition.hpp"

namespace weft::inline v1 {

struct LogicalAndParams {};

template <>
struct detail::Definition<LogicalAndParams>
    : BinaryMapDefinition<LogicalAndParams, "LogicalAnd", LogicalTypes> {
  static bool element(const LogicalAndParams& /*params*/, Index a, Index b) { return a != 0 && b != 0; }
};

/// `a && b`. The inputs broadcast against each other.
template <detail::TypeOf<LogicalAndParams> T = bool, class Context = Cpu>
using LogicalAnd = detail::BinaryFunctor<LogicalAndParams, T, Context>;

}  // namespace weft::inline v1
