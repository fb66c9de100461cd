#pragma once

#include "weft/detail/families/map/definition.hpp"

namespace weft::inline v1 {

struct LogicalOrParams {};

template <>
struct detail::Definition<LogicalOrParams> : BinaryMapDefinition<LogicalOrParams, "LogicalOr", LogicalTypes> {
  static bool element(const LogicalOrParams& /*params*/, Index a, Index b) { return a != 0 || b != 0; }
};

/// `a || b`. The inputs broadcast against each other.
template <detail::TypeOf<LogicalOrParams> T = bool, class Context = Cpu>
using LogicalOr = detail::BinaryFunctor<LogicalOrParams, T, Context>;

}  // namespace weft::inline v1
