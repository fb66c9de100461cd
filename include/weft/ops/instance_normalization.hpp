#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "weft/detail/families/normalize/lines.hpp"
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

  /// Gamma or beta: one value for each channel, or one for all.
  static std::vector<float> coefficients(const AnyConstView& tensor, float if_absent) {
    return tensor.info().present() ? real_values(tensor) : std::vector{if_absent};
  }

  static MovedOutputs move_axes(Params& params, const AxisMap& map) {
    return move_layout(params.layout, map);
  }

  static void reference(const Params& params, const ReferenceCall& call) {
    const std::vector<float> gamma = coefficients(call.weights[0], params.gamma);
    const std::vector<float> beta = coefficients(call.weights[1], params.beta);
    transform_lines(lines(params, call.inputs[0].shape()), call, [&](std::span<double> values, Index line) {
      const auto count = static_cast<double>(values.size());
      double sum = 0;
      for (const double value : values) sum += value;
      double squares = 0;
      for (double& value : values) {
        value -= sum / count;
        squares += value * value;
      }
      const double scale = gamma[line % gamma.size()] / std::sqrt(squares / count + params.epsilon);
      for (double& value : values) value = value * scale + beta[line % beta.size()];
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
