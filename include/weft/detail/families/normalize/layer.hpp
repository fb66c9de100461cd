#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "weft/detail/families/normalize/standardization.hpp"

namespace weft::inline v1::detail {

/// Copies an input whose lines have one element into every step of the output's lines.
inline void repeat_along_lines(const Lines& lines, const AnyConstView& input, const AnyView& output) {
  const Index row_bytes = lines.inner * static_cast<Index>(size_of(input.type()));
  for (Index row = 0; row < lines.outer * lines.length; ++row)
    std::copy_n(data_as(input) + row / lines.length * row_bytes, row_bytes,
                data_as(output) + row * row_bytes);
}

/// The definition of `LayerNormalization` and, without `Centers`, of `RmsNormalization`.
template <class Params, Name Title, bool Centers>
struct LayerNormDefinition : Defaults<Title> {
  using Types = RealTypes;
  using Defaults<Title>::require;
  static constexpr int weight_count = 2;
  static constexpr bool centers = Centers;

  static void check_setup(const Params& params, DataType /*type*/, Infos weights) {
    require(params.epsilon >= 0, "epsilon is ", params.epsilon, ", expected at least 0");
    for (const TensorInfo& weight : weights) {
      if (weight.present())
        require.template type_among<RealTypes::With<std::int32_t>>(weight, "the scale or the bias");
    }
    const Shape& scale = weights[0].shape;
    const Shape& bias = weights[1].shape;
    require(scale.size() == 1 || bias.size() == 1 || scale.size() == bias.size(), "the bias has the shape ",
            bias, ", expected that of the scale, ", scale);
  }

  static Shape output_shape(const Params& params, const Operands& operands) {
    Shape shape = operands.inputs[0].shape;
    const IndexRange axes = normalized_axes(params, shape);
    for (const TensorInfo& weight : operands.weights) {
      if (weight.shape.size() == 1) continue;
      // A single element broadcasts against the weight, as it does where the operator is spelled out.
      if (axes.size() == 1 && shape[axes.first] == 1) shape[axes.first] = weight.shape.back();
      const Shape line(std::span(shape.begin() + axes.first, shape.begin() + axes.last));
      require(without_leading_ones(weight.shape) == without_leading_ones(line),
              "the scale or the bias has the shape ", weight.shape, ", expected [1] or ", line);
    }
    return shape;
  }

  static Lines lines(const Params& params, const Shape& shape) {
    const auto [first, last] = normalized_axes(params, shape);
    return {shape.size(0, first), shape.size(first, last), shape.size(last, shape.rank())};
  }

  static MovedOutputs move_axes(Params& params, const AxisMap& map) {
    if (params.trailing && params.axis != -1 && params.axis != map.old_rank - 1) return std::nullopt;
    params.axis = map.moved_axis(params.axis);
    params.trailing = false;
    return map;
  }

  /// Both lists have the same length.
  static Standardization standardization(const Params& params, Weights weights) {
    Standardization rule{coefficients(weights[0], 1), coefficients(weights[1], 0), params.epsilon};
    if (rule.gamma.size() == 1) rule.gamma.resize(rule.beta.size(), float{rule.gamma[0]});
    if (rule.beta.size() == 1) rule.beta.resize(rule.gamma.size(), float{rule.beta[0]});
    return rule;
  }

  static void reference(const Params& params, const ReferenceCall& call) {
    const Standardization rule = standardization(params, call.weights);
    const AnyView& output = call.outputs[0];
    const Lines all = lines(params, output.shape());
    AnyConstView input = call.inputs[0];
    if (input.shape() != output.shape()) {
      repeat_along_lines(all, input, output);
      input = {output.data(), {input.type(), output.shape(), input.quantization()}};
    }
    transform_lines(all, {{&input, 1}, {}, call.outputs}, [&](std::span<double> values, Index /*line*/) {
      standardize(values, rule.epsilon, Centers);
      for (std::size_t step = 0; step < values.size(); ++step) {
        const std::size_t at = step % rule.gamma.size();
        values[step] = values[step] * rule.gamma[at] + rule.beta[at];
      }
    });
  }

 private:
  static IndexRange normalized_axes(const Params& params, const Shape& shape) {
    const int first = require.axis(params.axis, shape.rank());
    return {first, params.trailing ? shape.rank() : first + 1};
  }

  static Shape without_leading_ones(const Shape& shape) {
    const auto is_longer = [](Index extent) { return extent != 1; };
    return Shape(std::span(std::find_if(shape.begin(), shape.end(), is_longer), shape.end()));
  }
};

/// `op(input, output)`, made from an optional scale and an optional bias.
template <class Params, class T, class Context>
class LayerNormFunctor : public UnaryFunctor<Params, T, Context> {
 public:
  /// The caller may free the scale and the bias afterwards.
  WEFT_INLINE explicit LayerNormFunctor(const Context& context, const Params& params = {},
                                        const AnyConstView& scale = {}, const AnyConstView& bias = {})
      : UnaryFunctor<Params, T, Context>(context, params, {scale, bias}) {}
};

}  // namespace weft::inline v1::detail
