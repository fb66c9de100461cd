#pragma once

#include <cmath>

#include "weft/detail/families/map/definition.hpp"

namespace weft::inline v1 {

struct FloorParams {};

template <>
struct detail::Definition<FloorParams> : UnaryMapDefinition<FloorParams, "Floor"> {
  static double element(const FloorParams& /*params*/, double x) { return std::floor(x); }
};

/// Each element rounded toward minus infinity. The output has the input's shape.
template <detail::TypeOf<FloorParams> T, class Context = Cpu>
using Floor = detail::UnaryFunctor<FloorParams, T, Context>;

}  // namespace weft::inline v1
