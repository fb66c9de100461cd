#pragma once

#include <array>

#include "weft/detail/families/copy/definition.hpp"

namespace weft::inline v1 {

/// The value is the operator's one weight tensor.
struct ConstantParams {};

template <>
struct detail::Definition<ConstantParams> : Defaults<"Constant"> {
  using Types = AllTypes;

  static constexpr int input_count = 0;
  static constexpr int weight_count = 1;

  static void check_setup(const ConstantParams& /*params*/, DataType type, Infos weights) {
    require.type(weights[0], "the value", type);
  }

  static Shape output_shape(const ConstantParams& /*params*/, const Operands& operands) {
    return operands.weights[0].shape;
  }

  static DataType output_type(const ConstantParams& /*params*/, const Operands& operands, int /*index*/) {
    return operands.weights[0].type;
  }

  static void check_types(const ConstantParams& /*params*/, const Operands& operands, Infos outputs) {
    const TensorInfo& value = operands.weights[0];
    require.type(outputs[0], "the output", value.type);
    require(outputs[0].quantization == value.quantization, "the output has ", outputs[0].quantization,
            ", expected the value's ", value.quantization);
  }

  static void reference(const ConstantParams& /*params*/, const ReferenceCall& call) {
    pull_elements(call.weights[0], call.outputs[0], [](const Coordinates& at) { return at; });
  }

  /// The kernel supplies the value as input 0.
  static void describe(const ConstantParams& /*params*/, Infos /*inputs*/, Infos outputs, MoveList& moves) {
    moves.add({contiguous_copy(outputs[0].shape.size())});
  }
};

/// Writes a tensor that it was given when it was made: `constant(output)`.
template <detail::TypeOf<ConstantParams> T, class Context = Cpu>
class Constant : public detail::Functor<ConstantParams, T, Context> {
 public:
  /// Keeps a copy, so the caller may then free the value.
  Constant(const Context& context, const TensorView<const T>& value)
      : detail::Functor<ConstantParams, T, Context>(context, {}, {AnyConstView(value)}) {}

  Shape output_shape() const { return this->erased().output_shape({}); }

  /// Plans ahead of the first call, for an output with this `info()`.
  void prepare(const TensorInfo& output) { this->erased().prepare({}, std::array{output}); }

  void operator()(const typename Context::template View<T>& output) {
    this->erased()({}, std::array<detail::OutputOf<Context>, 1>{output});
  }
};

}  // namespace weft::inline v1
