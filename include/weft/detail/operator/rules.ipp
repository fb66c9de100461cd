#pragma once

#include <concepts>
#include <type_traits>

#include "weft/detail/operator/rules.hpp"

namespace weft::inline v1::detail {

template <class Params>
struct RulesOf {
  using Op = Definition<Params>;

  static const Params& typed(const void* params) { return *static_cast<const Params*>(params); }

  static Shape output_shape(const void* params, const Operands& operands, [[maybe_unused]] int index) {
    if constexpr (requires { Op::output_shape(typed(params), operands, index); }) {
      return Op::output_shape(typed(params), operands, index);
    } else {
      return Op::output_shape(typed(params), operands);
    }
  }

  static bool are_equal([[maybe_unused]] const void* params, [[maybe_unused]] const void* others) {
    if constexpr (std::equality_comparable<Params>) return typed(params) == typed(others);
    return std::is_empty_v<Params>;
  }

  static constexpr auto types = data_types(typename Op::Types{});
  static constexpr Rules rules{
      .tag = tag_of<Params>,
      .name = Op::name,
      .types = types,
      .input_count = Op::input_count,
      .weight_count = Op::weight_count,
      .in_place = Op::in_place,
      .takes_blocks = Op::takes_blocks,
      .takes_padded_rows = Op::takes_padded_rows,
      .copy = [](const void* params) -> const void* { return new Params(typed(params)); },
      .destroy = [](const void* params) { delete &typed(params); },
      .output_count = [](const void* params) -> int { return Op::output_count(typed(params)); },
      .check_setup = [](const void* params, DataType type,
                        Infos weights) { Op::check_setup(typed(params), type, weights); },
      .output_shape = output_shape,
      .output_type = [](const void* params, const Operands& operands,
                        int index) { return Op::output_type(typed(params), operands, index); },
      .check_types = [](const void* params, const Operands& operands,
                        Infos outputs) { Op::check_types(typed(params), operands, outputs); },
      .macs = [](const void* params, const Operands& operands, Infos outputs) -> Index {
        return Op::macs(typed(params), operands, outputs);
      },
      .move_axes = [](void* params, const AxisMap& map) -> MovedOutputs {
        return Op::move_axes(*static_cast<Params*>(params), map);
      },
      .are_equal = are_equal,
  };
};

template <class Params>
const Rules& rules_of() {
  return RulesOf<Params>::rules;
}

}  // namespace weft::inline v1::detail
