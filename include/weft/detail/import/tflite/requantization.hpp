#pragma once

// weft's operators mostly keep one type from input to output, and its tensors have one zero point. A model
// may ask for more, which converters compose from the steps here.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "weft/detail/import/tflite/node.hpp"

namespace weft::inline v1::detail::tflite {

inline Value cast(const Node& node, Value value, OutputType type) {
  return node.add(CastParams{}, {value}, std::move(type));
}

/// An input whose stored integers are read with the output's scale and zero point.
inline Value relabelled_input(const Node& node, int slot) {
  const Value input = node.input(slot);
  const TensorInfo info = node.graph().info(input);
  const OutputType output = node.output_type();
  const bool differs = info.type == output.type && info.quantization != output.quantization;
  return differs ? cast(node, input, output) : input;
}

/// A constant of one value, or of one for each index of an axis, that broadcasts against `shape`.
template <class T, class From>
Value broadcast_constant(const Node& node, const std::vector<From>& values, const Shape& shape = {},
                         int axis = 0) {
  AnyTensor tensor(TensorInfo{data_type_of<T>, values.size() == 1 ? Shape{} : channel_shape(shape, axis)});
  std::transform(values.begin(), values.end(), data_as<T>(tensor.view()),
                 [](From value) { return static_cast<T>(value); });
  return node.graph().constant(std::move(tensor), node.name());
}

template <class T>
Value scalar_constant(const Node& node, T value) {
  return broadcast_constant<T>(node, std::vector{value});
}

/// Whether an input has a quantisation that `Dequantize` does not take.
inline bool has_own_coding(const Node& node, int slot) {
  return node.channel_coding(slot) != nullptr || node.info(slot).quantization.has_blocks();
}

/// The real values of an input, however it is quantised.
inline Value real_input(const Node& node, int slot) {
  const Value stored = node.stored_input(slot);
  if (is_float(node.info(slot).type)) return stored;
  if (node.info(slot).quantization.has_blocks()) {
    const Shape shape = node.shape(slot);
    node.builder().budget().charge(shape.size() * sizeof(float));
    return node.graph().constant(
        Tensor<float>::from(shape, real_values(node.graph().layer(stored.layer).view())));
  }
  const ChannelCoding* coding = node.channel_coding(slot);
  if (coding == nullptr) return node.add(DequantizeParams{}, {stored});
  const Shape shape = node.shape(slot);
  const Value zero_points = broadcast_constant<float>(node, coding->zero_points, shape, coding->axis);
  const Value steps = node.add(SubParams{}, {cast(node, stored, {DataType::float32}), zero_points});
  return node.add(MulParams{}, {steps, broadcast_constant<float>(node, coding->scales, shape, coding->axis)});
}

/// Makes the output from real values, however it is quantised.
inline void emit_real(const Node& node, Value real) {
  const FileTensor output = node.file_output(0);
  if (is_float(output.info.type)) return node.set_outputs({real});
  if (!output.coding) return node.emit(QuantizeParams{}, {real});
  const ChannelCoding& coding = *output.coding;
  const Shape shape = node.graph().info(real).shape;
  node.check(coding.axis < shape.rank() && shape[coding.axis] == std::ssize(coding.scales), "the output has ",
             coding.scales.size(), " scales along axis ", coding.axis, ", expected one for each index of ",
             shape);
  const Value steps =
      node.add(DivParams{}, {real, broadcast_constant<float>(node, coding.scales, shape, coding.axis)});
  const Value shifted =
      node.add(AddParams{}, {steps, broadcast_constant<float>(node, coding.zero_points, shape, coding.axis)});
  const Value rounded = node.add(QuantizeParams{}, {shifted}, {output.info.type, {.scale = 1}});
  node.set_stored_output(0, cast(node, rounded, {output.info.type}));
}

/// An input for an operator that computes in the type of its output. int16 holds any 8-bit value exactly.
inline Value widened_input(const Node& node, int slot) {
  const TensorInfo info = node.info(slot);
  if (!is_8bit(info.type) || node.output_type().type != DataType::int16) return node.input(slot);
  return node.add(QuantizeParams{}, {node.input(slot)},
                  {DataType::int16, {.scale = info.quantization.scale_at()}});
}

/// Like `Node::emit`, but int16 inputs may have an 8-bit output. That is rounded once, to its own steps in
/// int16, and then saturates.
inline void emit_narrowing(const Node& node, Operation operation, std::vector<Value> inputs) {
  const OutputType output = node.output_type();
  if (node.info(0).type != DataType::int16 || !is_8bit(output.type))
    return node.emit(std::move(operation), std::move(inputs));
  node.emit(CastParams{},
            {node.add(std::move(operation), std::move(inputs), {DataType::int16, output.quantization})});
}

/// Changes the scale of integers that are too wide for a float. The ratio of the scales becomes a fraction
/// of 31 bits, whose product with an int32 fits an int64.
inline void emit_wide_requantization(const Node& node) {
  constexpr int fraction_bits = 31;
  const TensorInfo from = node.info(0);
  const OutputType to = node.declared_type();
  node.check<Unsupported>(!is_float(from.type) && from.type != DataType::int64 &&
                              from.quantization.scale != 0 && to.quantization.scale != 0,
                          "the input is ", from, " with ", from.quantization, " and the output has ",
                          to.quantization, ", expected integers with one scale each");
  const double ratio = static_cast<double>(from.quantization.scale) / to.quantization.scale;
  const int shift = std::clamp(fraction_bits - 1 - std::ilogb(ratio), 0, 2 * fraction_bits);
  const Index denominator = Index{1} << shift;
  const Index numerator = saturate(std::round(std::ldexp(ratio, shift)), range_of<std::int32_t>);

  Value value = cast(node, node.scaled_input(0), {DataType::int64});
  const auto apply = [&](Operation operation, Index operand) {
    value = node.add(std::move(operation), {value, scalar_constant(node, operand)});
  };
  apply(SubParams{}, from.quantization.zero_point);
  apply(MulParams{}, numerator);
  apply(AddParams{}, denominator / 2);
  apply(FloorDivParams{}, denominator);
  apply(AddParams{}, to.quantization.zero_point);
  node.emit(CastParams{}, {value});
}

}  // namespace weft::inline v1::detail::tflite
