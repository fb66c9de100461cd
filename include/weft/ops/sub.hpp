#pragma once

#include "weft/ops/common/map.hpp"

namespace weft::inline v1 {

struct SubParams {
  Clamp activation{};
};

template <>
struct detail::Definition<SubParams> : SumDefinition<SubParams, "Sub", -1> {};

/// `a - b`. The inputs broadcast against each other.
template <detail::TypeOf<SubParams> T, class Backend = Cpu>
using Sub = detail::BinaryFunctor<SubParams, T, Backend>;

}  // namespace weft::inline v1
