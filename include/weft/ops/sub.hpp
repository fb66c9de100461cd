#pragma once

#include "weft/detail/families/map/definition.hpp"

namespace weft::inline v1 {

struct SubParams {
  Clamp activation{};

  bool operator==(const SubParams&) const = default;
};

template <>
struct detail::Definition<SubParams> : SumDefinition<SubParams, "Sub", -1> {};

/// `a - b`. The inputs broadcast against each other.
template <detail::TypeOf<SubParams> T, class Context = Cpu>
using Sub = detail::BinaryFunctor<SubParams, T, Context>;

}  // namespace weft::inline v1
