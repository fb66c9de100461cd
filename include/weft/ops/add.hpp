#pragma once

#include "weft/ops/common/map.hpp"

namespace weft::inline v1 {

struct AddParams {
  Clamp activation{};
};

template <>
struct detail::Definition<AddParams> : SumDefinition<AddParams, "Add", +1> {};

/// `a + b`. The inputs broadcast against each other.
template <detail::TypeOf<AddParams> T, class Backend = Cpu>
using Add = detail::BinaryFunctor<AddParams, T, Backend>;

}  // namespace weft::inline v1
