#pragma once

// The unary maps that change a tensor's type and keep its real values: each element, less its zero point,
// is multiplied by one float, the input's scale over the output's.

#include <array>
#include <vector>

#include "weft/detail/families/map/definition.hpp"

namespace weft::inline v1::detail {

/// The axis along which the input's or the output's scale varies, or -1.
inline int conversion_axis(const TensorInfo& input, const TensorInfo& output) {
  if (input.quantization.is_per_channel()) return input.quantization.channel_axis;
  return output.quantization.is_per_channel() ? output.quantization.channel_axis : -1;
}

inline float conversion_factor(const TensorInfo& input, const TensorInfo& output, Index channel) {
  const double ratio =
      static_cast<double>(input.quantization.scale_at(channel)) / output.quantization.scale_at(channel);
  return static_cast<float>(std::min<double>(ratio, std::numeric_limits<float>::max()));
}

/// A conversion as a map. With one factor its function is the identity. With one for each channel, which
/// it leaves in `factors`, it is the product of the input and those.
inline MapPlan plan_conversion(const TensorInfo& input, const TensorInfo& output,
                               std::vector<float>& factors) {
  const int axis = conversion_axis(input, output);
  factors.clear();
  if (axis < 0) {
    MapPlan plan({&input, 1}, output);
    if (plan.has_quantized_output()) plan.scale_once(conversion_factor(input, output, 0));
    return plan;
  }
  for (Index channel = 0; channel < input.shape[axis]; ++channel)
    factors.push_back(conversion_factor(input, output, channel));
  MapPlan plan(std::array{input, TensorInfo{DataType::float32, channel_shape(input.shape, axis)}}, output);
  plan.scale_once(1);
  return plan;
}

inline void reference_conversion(const ReferenceCall& call) {
  const AnyConstView& input = call.inputs[0];
  const AnyView& output = call.outputs[0];
  const Shape& shape = input.shape();
  if (shape.size() == 0) return;
  const int axis = conversion_axis(input.info(), output.info());
  const Index channels = axis < 0 ? 1 : shape[axis];
  const Index run = shape.size(axis + 1, shape.rank());
  MapOutput rule(output.info(), {});
  rule.multiplier = 1;
  for (Index first = 0; first < shape.size(); first += run) {
    const float factor = conversion_factor(input.info(), output.info(), first / run % channels);
    for (Index position = first; position < first + run; ++position) {
      store_result(rule, output, position, double{load_centered(input, position) * factor});
    }
  }
}

/// What the operators that take two types share: `From` and `To` list them, and a graph gives the output
/// the first of `To` unless it is told another.
template <Name Title, class From, class To>
struct TwoTypeDefinition : Defaults<Title> {
  using Types = From;
  using OutputTypes = To;
  static constexpr bool in_place = true;

  static Shape output_shape(const auto& /*params*/, const Operands& operands) {
    return operands.inputs[0].shape;
  }
  static DataType output_type(const auto& /*params*/, const Operands& /*operands*/, int /*index*/) {
    return data_types(To{})[0];
  }

  static MovedOutputs move_axes(auto& /*params*/, const AxisMap& map) { return map; }

  static void check_types(const auto& /*params*/, const Operands& /*operands*/, Infos outputs) {
    Defaults<Title>::require.template type_among<To>(outputs[0], "the output");
  }
};

template <Name Title, class From, class To>
struct ConversionDefinition : TwoTypeDefinition<Title, From, To> {
  using Defaults<Title>::require;
  static constexpr bool is_conversion = true;

  static void check_types(const auto& params, const Operands& operands, Infos outputs) {
    TwoTypeDefinition<Title, From, To>::check_types(params, operands, outputs);
    const Quantization& from = operands.inputs[0].quantization;
    const Quantization& to = outputs[0].quantization;
    require(is_float(outputs[0].type) || to.is_quantized(), "the output has ", to, ", expected a scale");
    require(!from.is_per_channel() || !to.is_per_channel() || from.channel_axis == to.channel_axis,
            "the output has ", to, ", expected the input's axis ", from.channel_axis);
  }

  static void reference(const auto& /*params*/, const ReferenceCall& call) { reference_conversion(call); }
};

template <class Params>
concept ConversionParams = Definition<Params>::is_conversion;

/// An element type that the operator can give.
template <class T, class Params>
concept OutputTypeOf = OneOf<T, typename Definition<Params>::OutputTypes>;

}  // namespace weft::inline v1::detail
