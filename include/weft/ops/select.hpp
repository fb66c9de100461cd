#pragma once

#include <array>
#include <cstddef>
#include <cstring>

#include "weft/detail/families/map/definition.hpp"

namespace weft::inline v1 {

struct SelectParams {};

template <>
struct detail::Definition<SelectParams> : Defaults<"Select"> {
  using Types = LogicalTypes;
  using OutputTypes = AllTypes;
  static constexpr int input_count = 3;
  static constexpr bool in_place = true;

  static Shape output_shape(const SelectParams& /*params*/, const Operands& operands) {
    return broadcast_shape(require, operands.inputs);
  }

  static DataType output_type(const SelectParams& /*params*/, const Operands& operands, int /*index*/) {
    return operands.inputs[1].type;
  }

  static void check_types(const SelectParams& /*params*/, const Operands& operands, Infos outputs) {
    require.per_tensor(outputs[0], "the output");
    for (const TensorInfo& choice : operands.inputs.subspan(1)) {
      require.type(choice, "an input", outputs[0].type);
      require(choice.quantization == outputs[0].quantization, "an input has ", choice.quantization,
              ", expected the output's ", outputs[0].quantization);
    }
  }

  static MovedOutputs move_axes(SelectParams& /*params*/, const AxisMap& map) { return map; }

  static void reference(const SelectParams& /*params*/, const ReferenceCall& call) {
    const auto& inputs = call.inputs;
    const AnyView& output = call.outputs[0];
    const Broadcast broadcast(std::array{inputs[0].info(), inputs[1].info(), inputs[2].info()},
                              output.shape());
    const std::size_t bytes = size_of(output.type());
    for (Index position = 0; position < broadcast.size; ++position) {
      const Broadcast::Offsets offsets = broadcast.offsets(position);
      const int chosen = data_as<bool>(inputs[0])[offsets[0]] ? 1 : 2;
      std::memmove(data_as(output) + position * bytes, data_as(inputs[chosen]) + offsets[chosen] * bytes,
                   bytes);
    }
  }
};

/// `select(condition, a, b, y)`: `a` where the condition holds and `b` elsewhere. All three broadcast.
/// Elements are copied as they are stored, so `a`, `b` and `y` share their quantisation.
template <Element T, class Context = Cpu>
using Select = detail::BasicFunctor<SelectParams, Context, T, bool, T, T>;

}  // namespace weft::inline v1
