#pragma once

#include <array>

#include "weft/detail/families/gemm/convolution.hpp"

namespace weft::inline v1 {

/// Lists are in the order [height, width]. Pads are cut off the output.
struct TransposeConv2dParams {
  std::array<int, 2> strides{1, 1};
  /// With `same`, the output has `input * stride` positions.
  Padding padding = Padding::valid;
  Pads<2> pads{};
  /// Extends the far end of the output.
  std::array<int, 2> output_padding{};
  /// Where not 0, the extent of the output, in place of the one that the other fields imply.
  std::array<int, 2> output_size{};
  Clamp activation{};
  Layout layout = Layout::nhwc;
};

template <>
struct detail::Definition<TransposeConv2dParams>
    : ConvolutionDefinition<TransposeConv2dParams, "TransposeConv2d"> {
  static constexpr int weight_rank = 4;
  static constexpr ConvolutionForm::Kind kind = ConvolutionForm::Kind::transposed;

  static Filter filter(const TransposeConv2dParams& /*params*/, const Shape& weights) {
    return Filter::outputs_first(weights[0], {1, weights[1], weights[2]}, weights[3]);
  }

  static Convolution resolve(const TransposeConv2dParams& params, const Filter& filter,
                             const TensorInfo& input) {
    Convolution conv = with_input(params, filter, input);
    for (std::size_t axis = 0; axis < 2; ++axis) {
      conv.output.extents[axis + 1] =
          output_extent(params, axis, conv.input.extents[axis + 1], filter.kernel[axis + 1]);
    }
    conv.window = make_window(params, filter.kernel, conv.output.extents);
    conv.transposed = true;
    return conv;
  }

  /// Like the kernels, it goes by the output's shape, which in a graph may be known only after they are made.
  static void reference(TransposeConv2dParams params, const ReferenceCall& call) {
    const Volume output = Volume::of(call.outputs[0].shape(), params.layout);
    params.output_size = {static_cast<int>(output.height()), static_cast<int>(output.width())};
    ConvolutionDefinition::reference(params, call);
  }

 private:
  static Index output_extent(const TransposeConv2dParams& params, std::size_t axis, Index input,
                             Index kernel) {
    require(params.output_size[axis] >= 0, "output_size is ", params.output_size, ", expected none below 0");
    require(params.output_padding[axis] >= 0, "output_padding is ", params.output_padding,
            ", expected none below 0");
    if (params.output_size[axis] > 0) return params.output_size[axis];
    if (input == 0) return 0;
    if (params.padding == Padding::same) return input * params.strides[axis] + params.output_padding[axis];
    const Index full = (input - 1) * params.strides[axis] + kernel + params.output_padding[axis];
    const Index cut = Index{params.pads.before[axis]} + params.pads.after[axis];
    require(cut <= full, "the pads add up to ", cut, ", expected at most the uncut extent ", full);
    return full - cut;
  }
};

/// Scatters [N, H, W, I] through weights [O, KH, KW, I], with an optional bias [O], giving [N, OH, OW, O].
/// Input `i` times tap `k` is added to output `i * stride + k - pads.before`.
template <detail::TypeOf<TransposeConv2dParams> T, class Context = Cpu>
using TransposeConv2d = detail::WeightedFunctor<TransposeConv2dParams, T, Context>;

}  // namespace weft::inline v1
