#pragma once

#include "weft/detail/families/gemm/convolution.hpp"
#include "weft/ops/quantize_weights.hpp"

namespace weft::inline v1 {

struct FullyConnectedParams {
  Clamp activation{};
  /// Whether the weights are stored as [I, O].
  bool transposed_weights = false;
  /// Whether an input [..., I] gives [..., O], and not [B, O].
  bool keep_dims = false;

  bool operator==(const FullyConnectedParams&) const = default;
};

template <>
struct detail::Definition<FullyConnectedParams>
    : ConvolutionDefinition<FullyConnectedParams, "FullyConnected"> {
  static constexpr int weight_rank = 2;
  static constexpr ConvolutionForm::Kind kind = ConvolutionForm::Kind::rows;
  static constexpr bool takes_blocks = true;

  static void check_setup(const FullyConnectedParams& params, DataType type, Infos weights) {
    ConvolutionDefinition::check_setup(params, type, weights);
    require(!weights[0].quantization.has_blocks() || (is_float(type) && !params.transposed_weights),
            "the weights have ", weights[0].quantization, ", expected that only as [O, I] and under floats");
  }

  static Filter filter(const FullyConnectedParams& params, const Shape& weights) {
    return params.transposed_weights ? Filter::outputs_last(weights, {1, 1, 1}, weights[0])
                                     : Filter::outputs_first(weights[0], {1, 1, 1}, weights[1]);
  }

  static Convolution resolve(const FullyConnectedParams& params, const Filter& filter,
                             const TensorInfo& input) {
    const Shape& shape = input.shape;
    require.positive(filter.inputs, "the number of inputs of the weights");
    require(shape.size() % filter.inputs == 0 &&
                (!params.keep_dims || (shape.rank() > 0 && shape.back() == filter.inputs)),
            "the input has the shape ", shape, ", expected rows of ", filter.inputs);
    return Convolution::of_rows(filter, shape.size() / filter.inputs);
  }

  static Shape output_shape(const FullyConnectedParams& params, const Operands& operands) {
    const Volume output = convolution(params, operands).output;
    Shape shape = params.keep_dims ? operands.inputs[0].shape : Shape{output.width(), 0};
    shape[shape.rank() - 1] = output.channels;
    return shape;
  }
};

/// Flattens its input to [B, I] and multiplies it by weights [O, I], with an optional bias [O], giving
/// [B, O]. Under floats the weights may come from `quantize_weights`.
template <detail::TypeOf<FullyConnectedParams> T, class Context = Cpu>
using FullyConnected = detail::WeightedFunctor<FullyConnectedParams, T, Context>;

}  // namespace weft::inline v1
