#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "weft/graph/layer.hpp"

namespace weft::inline v1::detail {

/// An output that declares nothing takes the quantisation of the input of its own position, as a recurrent
/// state does, or else of the first input of its type.
inline Quantization inherited_quantization(Infos inputs, std::size_t position, DataType type) {
  if (position < inputs.size() && inputs[position].type == type) return inputs[position].quantization;
  for (const TensorInfo& input : inputs) {
    if (input.type == type) return input.quantization;
  }
  return {};
}

/// Applies the operator's rules. `slots` describes the layer's inputs and then its weights.
inline std::vector<TensorInfo> infer_operation(const Layer& layer, Infos slots) {
  const Validator validator(*layer.operation);
  const Operands operands{slots.first(layer.first_weight()), slots.subspan(layer.first_weight())};
  if (!operands.inputs.empty()) validator.check_setup(operands.inputs[0].type, operands.weights);
  std::vector<TensorInfo> outputs(layer.outputs.size());
  for (int index = 0; TensorInfo & output : outputs) {
    const OutputType declared = index < std::ssize(layer.declared) ? layer.declared[index] : OutputType{};
    const bool typed = declared.type != DataType::none;
    output.shape = validator.output_shape(operands, index);
    output.type = typed ? declared.type : validator.output_type(operands, index);
    output.quantization = typed || declared.quantization != Quantization{}
                              ? declared.quantization
                              : inherited_quantization(operands.inputs, index, output.type);
    ++index;
  }
  if (operands.inputs.empty()) validator.check_setup(outputs[0].type, operands.weights);
  validator.check_call(operands, outputs);
  return outputs;
}

inline TensorInfo infer_variable(const Layer& layer, Infos slots) {
  TensorInfo variable = layer.outputs[0];
  if (slots.empty()) return variable;
  const Checker require{layer.type_name()};
  require(variable.shape.rank() > 0, "it is a scalar, expected a batch as its first dimension");
  variable.shape[0] = slots[0].shape[require.axis(layer.batch_axis, slots[0].shape.rank())];
  check_info(variable, layer.type_name(), "the tensor");
  return variable;
}

inline void check_assignment(const TensorInfo& value, const TensorInfo& variable) {
  require(value == variable, "the value is ", value, " with ", value.quantization, ", expected ", variable,
          " with ", variable.quantization);
}

/// For example `; input slot 0 is int8[1, 8] with scale 0.5 and zero point 0`.
inline std::string describe_slots(Infos slots) {
  std::string listing;
  for (std::size_t slot = 0; slot < slots.size(); ++slot) {
    if (!slots[slot].present()) continue;
    listing += text("; input slot ", slot, " is ", slots[slot]);
    if (slots[slot].quantization.is_quantized()) listing += text(" with ", slots[slot].quantization);
  }
  return listing;
}

/// The outputs of a layer whose input slots hold such tensors.
inline std::vector<TensorInfo> infer_outputs(const Layer& layer, Infos slots) {
  const auto infer = [&]() -> std::vector<TensorInfo> {
    if (layer.kind == LayerKind::operation) return infer_operation(layer, slots);
    if (layer.kind == LayerKind::variable) return {infer_variable(layer, slots)};
    if (layer.kind == LayerKind::assignment) check_assignment(slots[0], slots[1]);
    return layer.outputs;
  };
#if WEFT_EXCEPTIONS
  try {
    return infer();
  } catch (const InvalidArgument& error) {
    fail<GraphValidationError>(describe(layer), ": ", error.what(), describe_slots(slots));
  }
#else
  return infer();
#endif
}

}  // namespace weft::inline v1::detail
