#pragma once

#include <cstdint>

#include "weft/detail/families/copy/definition.hpp"

namespace weft::inline v1 {

struct RankParams {};

template <>
struct detail::Definition<RankParams> : MovementDefinition<"Rank"> {
  static Shape output_shape(const RankParams& /*params*/, const Operands& /*operands*/) { return {}; }

  static DataType output_type(const RankParams& /*params*/, const Operands& /*operands*/, int /*index*/) {
    return DataType::int32;
  }

  static void check_types(const RankParams& /*params*/, const Operands& /*operands*/, Infos outputs) {
    require.type(outputs[0], "the output", DataType::int32);
  }

  static void reference(const RankParams& /*params*/, const ReferenceCall& call) {
    *data_as<std::int32_t>(call.outputs[0]) = call.inputs[0].rank();
  }

  static void describe(const RankParams& /*params*/, Infos inputs, Infos /*outputs*/, MoveList& moves) {
    moves.set_fill(stored_element({DataType::int32}, inputs[0].shape.rank()));
    moves.add({.input = Move::fill});
  }
};

/// Gives the number of a tensor's axes, as an int32 scalar.
template <detail::TypeOf<RankParams> T, class Context = Cpu>
using Rank = detail::UnaryFunctor<RankParams, T, Context, std::int32_t>;

}  // namespace weft::inline v1
