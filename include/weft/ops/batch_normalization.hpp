#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "weft/detail/families/map/definition.hpp"

namespace weft::inline v1 {

struct BatchNormalizationParams {
  /// The axis that counts channels: -1 for NHWC, 1 for NCHW.
  int axis = -1;
  float epsilon = 1e-5F;
  Clamp activation{};
};

template <>
struct detail::Definition<BatchNormalizationParams> : Defaults<"BatchNormalization"> {
  using Types = RealTypes;
  static constexpr std::array weight_names{"gamma", "beta", "the mean", "the variance"};
  static constexpr int weight_count = weight_names.size();
  static constexpr bool in_place = true;

  /// The operator as `x * scale + shift`, with an entry for each channel.
  struct Affine {
    std::vector<float> scale;
    std::vector<float> shift;
  };

  static void check_setup(const BatchNormalizationParams& params, DataType /*type*/, Infos weights) {
    require(params.epsilon >= 0, "epsilon is ", params.epsilon, ", expected at least 0");
    check_activation(require, params.activation);
    require.rank(weights[0], weight_names[0], 1);
    for (int index = 0; index < weight_count; ++index) {
      require.type_among<RealTypes>(weights[index], weight_names[index]);
      require.shape(weights[index], weight_names[index], weights[0].shape);
    }
  }

  static Shape output_shape(const BatchNormalizationParams& params, const Operands& operands) {
    const Shape& shape = operands.inputs[0].shape;
    const Index channels = shape[require.axis(params.axis, shape.rank())];
    require(channels == operands.weights[0].shape.size(), "the input has ", channels,
            " channels, expected the ", operands.weights[0].shape.size(), " of gamma");
    return shape;
  }

  static Affine affine(const BatchNormalizationParams& params, Weights weights) {
    Affine result{real_values(weights[0]), real_values(weights[1])};
    const std::vector<float> mean = real_values(weights[2]);
    const std::vector<float> variance = real_values(weights[3]);
    for (std::size_t channel = 0; channel < mean.size(); ++channel) {
      const double scale = result.scale[channel] / std::sqrt(double{variance[channel]} + params.epsilon);
      result.scale[channel] = static_cast<float>(scale);
      result.shift[channel] = static_cast<float>(result.shift[channel] - mean[channel] * scale);
    }
    return result;
  }

  /// A map of the input, the scales and the shifts.
  static MapPlan plan(const BatchNormalizationParams& params, const TensorInfo& input,
                      const TensorInfo& output) {
    const TensorInfo channels{DataType::float32,
                              channel_shape(input.shape, require.axis(params.axis, input.shape.rank()))};
    return {std::array{input, channels, channels}, output, params.activation};
  }

  static MovedOutputs move_axes(BatchNormalizationParams& params, const AxisMap& map) {
    params.axis = map.moved_axis(params.axis);
    return map;
  }

  static void reference(const BatchNormalizationParams& params, const ReferenceCall& call) {
    const Affine channels = affine(params, call.weights);
    const Shape shape{channels.scale.size()};
    const std::array<AnyConstView, 3> inputs{call.inputs[0],
                                             TensorView<const float>(channels.scale.data(), shape),
                                             TensorView<const float>(channels.shift.data(), shape)};
    reference_map<double>(
        plan(params, inputs[0].info(), call.outputs[0].info()), {inputs, {}, call.outputs},
        [](const MapArguments<double>& values) { return values[0] * values[1] + values[2]; });
  }
};

/// `(x - mean) / sqrt(variance + epsilon) * gamma + beta`, where those four are constants [C] along one
/// axis of the input. The output has the input's shape.
template <detail::TypeOf<BatchNormalizationParams> T, class Context = Cpu>
class BatchNormalization : public detail::UnaryFunctor<BatchNormalizationParams, T, Context> {
 public:
  /// The four tensors may be of any real type. The caller may free them afterwards.
  BatchNormalization(const Context& context, const BatchNormalizationParams& params,
                     const AnyConstView& gamma, const AnyConstView& beta, const AnyConstView& mean,
                     const AnyConstView& variance)
      : detail::UnaryFunctor<BatchNormalizationParams, T, Context>(context, params,
                                                                   {gamma, beta, mean, variance}) {}
};

}  // namespace weft::inline v1
