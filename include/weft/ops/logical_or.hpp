#pragma once

#include "weft/ops/common/map.hpp"

namespace weft::inline v1 {

struct LogicalOrParams {};

template <>
struct detail::Definition<LogicalOrParams> : BinaryMapDefinition<LogicalOrParams, "LogicalOr", LogicalTypes> {
  static bool element(const LogicalOrParams& /*params*/, Index a, Index b) { return a != 0 || b != 0; }
};

/// `a || b`. The inputs broadcast against each other.
template <detail::TypeOf<LogicalOrParams> T = bool, class Backend = Cpu>
using LogicalOr = detail::BinaryFunctor<LogicalOrParams, T, Backend>;

}  // namespace weft::inline v1
