#pragma once

#include <span>

#include "weft/detail/families/normalize/standardization.hpp"
#include "weft/detail/families/window/volume.hpp"

namespace weft::inline v1 {

struct InstanceNormalizationParams {
  float epsilon = 1e-12F;
  Layout layout = Layout::nhwc;
  /// For all channels, in place of a gamma or beta tensor that is left out.
  float gamma = 1;
  float beta = 0;
};

template <>
struct detail::Definition<InstanceNormalizationParams> : Defaults<"InstanceNormalization"> {
  using Params = InstanceNormalizationParams;
  using Types = RealTypes;
  static constexpr int weight_count = 2;

  static void check_setup(const Params& params, DataType /*type*/, Infos weights) {
    require(params.epsilon >= 0, "epsilon is ", params.epsilon, ", expected at least 0");
    for (const TensorInfo& weight : weights) {
      if (!weight.present()) continue;
      require.type_among<RealTypes::With<std::int32_t>>(weight, "gamma or beta");
      require(weight.shape.rank() <= 1, "gamma or beta has the shape ", weight.shape,
              ", expected rank 0 or 1");
    }
  }

  static Shape output_shape(const Params& params, const Operands& operands) {
    const Shape& shape = operands.inputs[0].shape;
    require(shape.rank() >= 3, "the input has the shape ", shape, ", expected at least rank 3");
    for (const TensorInfo& weight : operands.weights) {
      require(weight.shape.size() == 1 || weight.shape.size() == channels(params, shape),
              "gamma or beta has the shape ", weight.shape, ", expected [1] or [", channels(params, shape),
              "]");
    }
    return shape;
  }

  static Index channels(const Params& params, const Shape& shape) {
    return params.layout == Layout::nhwc ? shape.back() : shape[1];
  }

  /// In either layout, a line's channel is its index modulo the number of channels.
  static Lines lines(const Params& params, const Shape& shape) {
    if (params.layout == Layout::nchw) return {shape.size(0, 2), shape.size(2, shape.rank()), 1};
    return {shape[0], shape.size(1, shape.rank() - 1), shape.back()};
  }

  static Standardization standardization(const Params& params, Weights weights) {
    return {coefficients(weights[0], params.gamma), coefficients(weights[1], params.beta), params.epsilon};
  }

  static MovedOutputs move_axes(Params& params, const AxisMap& map) {
    return move_layout(params.layout, map);
  }

  static void reference(const Params& params, const ReferenceCall& call) {
    const Standardization rule = standardization(params, call.weights);
    transform_lines(lines(params, call.inputs[0].shape()), call, [&](std::span<double> values, Index line) {
      standardize(values, rule.epsilon, true);
      for (double& value : values)
        value = value * rule.gamma[line % rule.gamma.size()] + rule.beta[line % rule.beta.size()];
    });
  }
};

/// `(x - mean) / sqrt(variance + epsilon) * gamma + beta`, with the mean and variance of each channel of each
/// image. The input and the output are [N, ..., C], or [N, C, ...] in NCHW, of rank 3 or more.
template <detail::TypeOf<InstanceNormalizationParams> T, class Context = Cpu>
class InstanceNormalization : public detail::UnaryFunctor<InstanceNormalizationParams, T, Context> {
 public:
  /// Gamma and beta are [C], or [1] for all channels. The caller may free them afterwards.
  explicit InstanceNormalization(const Context& context, const InstanceNormalizationParams& params = {},
                                 const AnyConstView& gamma = {}, const AnyConstView& beta = {})
      : detail::UnaryFunctor<InstanceNormalizationParams, T, Context>(context, params, {gamma, beta}) {}
};

}  // namespace weft::inline v1
