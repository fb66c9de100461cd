#pragma once

#include <array>

#include "weft/detail/families/map/broadcast.hpp"
#include "weft/ops/conv2d.hpp"

namespace weft::inline v1::detail {

/// Whether a convolution with weights of this shape multiplies each pixel by a matrix, and does no more.
inline bool is_pointwise(const Conv2dParams& conv, const Shape& weights) {
  return conv.layout == Layout::nhwc && conv.groups == 1 && conv.strides == std::array{1, 1} &&
         conv.pads == Pads<2>{} && weights[1] == 1 && weights[2] == 1;
}

/// The Add that a graph may fuse behind a convolution. It rounds twice, as the two layers did.
struct ResidualAdd {
  /// That of the convolution's own result, which is the left operand.
  Quantization convolved{};
  Clamp activation{};
};

/// Conv2d, then Add. The inputs are the convolution's and a residual. A kernel takes only a residual of the
/// output's shape, or none, and then stops before the Add. See `ResidualKernel`.
struct ResidualConv2dParams {
  Conv2dParams conv{};
  ResidualAdd add{};
};

/// Runs a convolution's reference loop into a new tensor.
template <class Params>
AnyTensor reference_stage(const Params& params, const AnyConstView& input, Weights weights,
                          const Quantization& quantization) {
  const Shape shape = Definition<Params>::output_shape(params, {{&input.info(), 1}, {&weights[0].info(), 1}});
  AnyTensor output(TensorInfo{input.type(), shape, quantization});
  Definition<Params>::reference(params, {{&input, 1}, weights, std::array{output.view()}});
  return output;
}

inline void reference_residual(const Clamp& activation, const AnyConstView& convolved,
                               const AnyConstView& residual, const AnyView& output) {
  const std::vector<float> left = centered_values<float>(convolved);
  const std::vector<float> right = centered_values<float>(residual);
  const QuantizedSum sum(convolved.quantization(), residual.quantization(), output.info());
  for (Index index = 0; index < std::ssize(left); ++index) {
    if (is_float(output.type())) {
      store_real(output, index, left[index] + right[index], activation);
    } else {
      store_integer(output, index,
                    Rounding(output.info(), activation)(
                        sum(static_cast<Index>(left[index]), static_cast<Index>(right[index]))));
    }
  }
}

/// The shape of a convolution's result once the second of the inputs, if there is one, has been added.
inline Shape with_residual_shape(const Checker& require, const Shape& convolved, Infos inputs) {
  if (inputs.size() == 1 || inputs[1].shape == convolved) return convolved;
  return broadcast_shape(require, std::array{TensorInfo{inputs[1].type, convolved}, inputs[1]});
}

using FusedTypes = TypeList<float, half, std::int8_t, std::uint8_t>;

template <>
struct Definition<ResidualConv2dParams> : Defaults<"ResidualConv2d"> {
  using Types = FusedTypes;
  using Conv = Definition<Conv2dParams>;
  static constexpr bool is_fusion = true;
  static constexpr int input_count = 2;
  static constexpr int weight_count = 2;

  /// Whether a convolution may be fused.
  static bool fits(const Conv2dParams& conv) { return conv.layout == Layout::nhwc; }

  static void check_setup(const ResidualConv2dParams& params, DataType type, Infos weights) {
    require(fits(params.conv), "the layout is NCHW, expected NHWC");
    Conv::check_setup(params.conv, type, weights);
  }

  static Shape output_shape(const ResidualConv2dParams& params, const Operands& operands) {
    return with_residual_shape(require, Conv::output_shape(params.conv, operands), operands.inputs);
  }

  static Index macs(const ResidualConv2dParams& params, const Operands& operands, Infos outputs) {
    return Conv::macs(params.conv, operands, outputs);
  }

  static void reference(const ResidualConv2dParams& params, const ReferenceCall& call) {
    const AnyTensor convolved =
        reference_stage(params.conv, call.inputs[0], call.weights, params.add.convolved);
    if (call.inputs.size() == 1) return copy_view(convolved, call.outputs[0]);
    reference_residual(params.add.activation, convolved, call.inputs[1], call.outputs[0]);
  }
};

}  // namespace weft::inline v1::detail
