#pragma once

#include <array>
#include <optional>

#include "weft/detail/families/gemm/residual_conv2d.hpp"
#include "weft/ops/depthwise_conv2d.hpp"

namespace weft::inline v1::detail {

/// The block of MobileNets: an optional 1x1 Conv2d, a DepthwiseConv2d, a 1x1 Conv2d and an optional Add.
/// The inputs are the block's and, with `add`, a residual, as for `ResidualConv2dParams`. The weights are the
/// three convolutions' weights and biases in turn; the first two are absent without `expand`.
struct BottleneckParams {
  std::optional<Conv2dParams> expand{};
  /// That of the result of `expand`.
  Quantization expanded{};
  DepthwiseConv2dParams depthwise{};
  /// That of the result of `depthwise`.
  Quantization filtered{};
  Conv2dParams project{};
  std::optional<ResidualAdd> add{};
};

/// The tensors that pass through a bottleneck. Without `expand`, `expanded` is its input.
struct BottleneckTensors {
  TensorInfo expanded;
  TensorInfo filtered;
  Shape output;
};

template <>
struct Definition<BottleneckParams> : Defaults<"Bottleneck"> {
  using Types = FusedTypes;
  using Conv = Definition<Conv2dParams>;
  using Depthwise = Definition<DepthwiseConv2dParams>;
  static constexpr bool is_fusion = true;
  static constexpr int input_count = variadic;
  static constexpr int weight_count = 6;

  /// Whether a convolution with weights of this shape may be the first or the last stage.
  static bool fits(const Conv2dParams& conv, const Shape& weights) { return is_pointwise(conv, weights); }

  /// Whether one may be the middle stage.
  static bool fits(const DepthwiseConv2dParams& depthwise, const Shape& weights) {
    constexpr Index widest = 7;
    return depthwise.layout == Layout::nhwc && depthwise.depth_multiplier == 1 && weights[1] <= widest &&
           weights[2] <= widest;
  }

  static void check_setup(const BottleneckParams& params, DataType type, Infos weights) {
    if (params.expand) Conv::check_setup(*params.expand, type, weights.first(2));
    Depthwise::check_setup(params.depthwise, type, weights.subspan(2, 2));
    Conv::check_setup(params.project, type, weights.last(2));
    require((!params.expand || fits(*params.expand, weights[0].shape)) &&
                fits(params.depthwise, weights[2].shape) && fits(params.project, weights[4].shape),
            "a stage does not fit, expected 1x1, depthwise and 1x1 convolutions in NHWC");
  }

  static BottleneckTensors tensors(const BottleneckParams& params, const Operands& operands) {
    const TensorInfo& input = operands.inputs[0];
    BottleneckTensors result{input, {input.type, {}, params.filtered}, {}};
    if (params.expand)
      result.expanded = {input.type, Conv::output_shape(*params.expand, operands), params.expanded};
    result.filtered.shape =
        Depthwise::output_shape(params.depthwise, {{&result.expanded, 1}, operands.weights.subspan(2)});
    result.output = Conv::output_shape(params.project, {{&result.filtered, 1}, operands.weights.subspan(4)});
    return result;
  }

  static Shape output_shape(const BottleneckParams& params, const Operands& operands) {
    const std::size_t expected = params.add ? 2 : 1;
    require(operands.inputs.size() <= expected, "found ", operands.inputs.size(), " inputs, expected ",
            expected);
    return with_residual_shape(require, tensors(params, operands).output, operands.inputs);
  }

  static Index macs(const BottleneckParams& params, const Operands& operands, Infos outputs) {
    const Infos weights = operands.weights;
    const Index expanding = params.expand ? operands.inputs[0].shape.size(0, 3) * weights[0].shape.size() : 0;
    return expanding + outputs[0].shape.size(0, 3) * (weights[2].shape.size() + weights[4].shape.size());
  }

  static void reference(const BottleneckParams& params, const ReferenceCall& call) {
    AnyTensor flow(call.inputs[0]);
    if (params.expand) flow = reference_stage(*params.expand, flow, call.weights.first(2), params.expanded);
    flow = reference_stage(params.depthwise, flow, call.weights.subspan(2, 2), params.filtered);
    flow = reference_stage(params.project, flow, call.weights.last(2),
                           params.add ? params.add->convolved : call.outputs[0].quantization());
    if (call.inputs.size() > 1)
      return reference_residual(params.add->activation, flow, call.inputs[1], call.outputs[0]);
    copy_view(flow, call.outputs[0]);
  }
};

}  // namespace weft::inline v1::detail
