#pragma once

#include "weft/detail/families/map/definition.hpp"

namespace weft::inline v1 {

struct AddParams {
  Clamp activation{};

  bool operator==(const AddParams&) const = default;
};

template <>
struct detail::Definition<AddParams> : SumDefinition<AddParams, "Add", +1> {};

/// `a + b`. The inputs broadcast against each other.
template <detail::TypeOf<AddParams> T, class Context = Cpu>
using Add = detail::BinaryFunctor<AddParams, T, Context>;

}  // namespace weft::inline v1
