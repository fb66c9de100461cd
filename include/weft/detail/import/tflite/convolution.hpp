#pragma once

// The builtins that multiply by weights. In a hybrid model, floats meet 8-bit weights: weft multiplies by
// their real values, where TensorFlow Lite also quantises the activations.

#include <array>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "weft/detail/import/tflite/node.hpp"
#include "weft/detail/import/tflite/requantization.hpp"

namespace weft::inline v1::detail::tflite {

/// The first options of every two-dimensional convolution and pooling.
struct WindowFields {
  static constexpr Field<PaddingCode> padding{0};
  static constexpr Field<std::int32_t> stride_width{1};
  static constexpr Field<std::int32_t> stride_height{2};
};

using Dilation = Field<std::int32_t, 1>;

inline std::array<int, 2> window_strides(const Node& node) {
  return {node.option(WindowFields::stride_height), node.option(WindowFields::stride_width)};
}

/// Where a builtin has its operands. The weights are always input 1.
struct WeightedSlots {
  int input = 0;
  int bias = 2;
  /// The axis of the weights that counts outputs.
  int output_axis = 0;
  /// The input that a sized operation reads.
  std::optional<int> size{};
};

/// An optional bias as a list. Files give it any shape that has one element for each output.
inline Value flat_bias(const Node& node, int slot) {
  if (!node.has_input(slot)) return {};
  if (node.shape(slot).rank() == 1) return node.scaled_input(slot);
  return node.add(ReshapeParams{{ReshapeParams::infer}}, {node.input(slot)});
}

/// The real values of an optional bias. An integer one counts in the input's scale times the weights'.
inline Value real_bias(const Node& node, const WeightedSlots& slots) {
  const Value bias = flat_bias(node, slots.bias);
  if (!bias || is_float(node.info(slots.bias).type)) return bias;
  const Quantization weights = node.file_input(1).scales();
  node.check(!weights.is_per_channel() || weights.channel_axis == slots.output_axis, "the weights have ",
             weights, ", expected axis ", slots.output_axis);
  std::vector<float> units =
      weights.is_per_channel() ? *weights.channel_scales : std::vector{weights.scale_at()};
  for (float& unit : units) unit *= node.info(slots.input).quantization.scale_at();
  return node.add(MulParams{}, {cast(node, bias, {DataType::float32}),
                                broadcast_constant<float>(node, units, {units.size()})});
}

/// Adds a layer that packs its weights. The integer kernels take 8-bit weights with one zero point, so any
/// other quantised weights are multiplied as real values.
inline void emit_weighted(const Node& node, Operation operation, const WeightedSlots& slots = {}) {
  const auto with_size = [&](std::vector<Value> inputs) {
    if (slots.size) inputs.push_back(node.input(*slots.size));
    return inputs;
  };
  if (node.info(1).type == DataType::int16 || node.channel_coding(1) != nullptr) {
    return emit_real(
        node, node.add(std::move(operation), with_size({real_input(node, slots.input), real_input(node, 1),
                                                        real_bias(node, slots)})));
  }
  const Value weights = is_float(node.info(slots.input).type) ? node.hybrid_input(1) : node.input(1);
  node.emit(std::move(operation),
            with_size({widened_input(node, slots.input), weights, flat_bias(node, slots.bias)}));
}

/// The channels of an image. Nothing if its example may have others than the real one, and the file does not
/// say.
inline std::optional<Index> known_channels(const Node& node) {
  const Index example = node.shape(0, 4).back();
  Value source = node.stored_input(0);
  if (!node.builder().is_free(source)) return example;
  const Shape declared = node.file_input(0).info.shape;
  const std::vector<int> free_axes = node.translation().subgraph().free_axes(node.file_operator().inputs[0]);
  if (declared.rank() == 4 && (free_axes.empty() || free_axes.back() < 3)) return declared.back();
  // A filter sets the channels, and elementwise layers pass them on.
  for (int steps_left = 8; steps_left > 0; --steps_left) {
    const Layer& layer = node.graph().layer(source.layer);
    if (layer.first_weight() < layer.first_size()) return example;
    if (!layer.operation || is_reshape(layer) || !Validator(*layer.operation).rules().in_place) break;
    source = layer.inputs[0];
  }
  return std::nullopt;
}

/// How often `part` channels go into `whole`.
inline int channel_ratio(const Node& node, Index whole, Index part) {
  node.check(part > 0 && whole % part == 0, "the input ", node.shape(0), " and the weights ", node.shape(1),
             " differ in channels");
  return Node::saturated(whole / part);
}

inline void convert_conv_2d(const Node& node) {
  constexpr Field<FusedActivation> activation{3};
  constexpr Dilation dilation_width{4};
  constexpr Dilation dilation_height{5};
  const Index per_group = node.shape(1, 4).back();
  const std::optional<Index> channels =
      node.builder().is_free(node.stored_input(1)) ? std::nullopt : known_channels(node);
  emit_weighted(node, Conv2dParams{.strides = window_strides(node),
                                   .dilations = {node.option(dilation_height), node.option(dilation_width)},
                                   .padding = node.padding(WindowFields::padding),
                                   .groups = channels ? channel_ratio(node, *channels, per_group) : 1,
                                   .activation = node.activation(activation)});
}

/// The depth multiplier comes from the shapes where it can, because files often leave the option at 0.
inline void convert_depthwise_conv_2d(const Node& node) {
  constexpr Field<FusedActivation> activation{4};
  constexpr Dilation dilation_width{5};
  constexpr Dilation dilation_height{6};
  constexpr Field<std::int32_t> multiplier{3};
  const Index outputs = node.shape(1, 4).back();
  const std::optional<Index> channels = known_channels(node);
  emit_weighted(
      node,
      DepthwiseConv2dParams{.strides = window_strides(node),
                            .dilations = {node.option(dilation_height), node.option(dilation_width)},
                            .padding = node.padding(WindowFields::padding),
                            .depth_multiplier = channels ? channel_ratio(node, outputs, *channels)
                                                         : std::max(node.option(multiplier), 1),
                            .activation = node.activation(activation)},
      {.output_axis = 3});
}

inline void convert_conv_3d(const Node& node) {
  constexpr Field<std::int32_t> stride_depth{1};
  constexpr Field<std::int32_t> stride_width{2};
  constexpr Field<std::int32_t> stride_height{3};
  constexpr Field<FusedActivation> activation{4};
  constexpr Dilation dilation_depth{5};
  constexpr Dilation dilation_width{6};
  constexpr Dilation dilation_height{7};
  emit_weighted(node,
                Conv3dParams{.strides = {node.option(stride_depth), node.option(stride_height),
                                         node.option(stride_width)},
                             .dilations = {node.option(dilation_depth), node.option(dilation_height),
                                           node.option(dilation_width)},
                             .padding = node.padding(WindowFields::padding),
                             .activation = node.activation(activation)},
                {.output_axis = 4});
}

/// Its inputs are the output's shape, the weights, the input and the bias.
inline void convert_transpose_conv(const Node& node) {
  constexpr Field<FusedActivation> activation{3};
  const auto set = [weights = node.shape(1, 4)](TransposeConv2dParams& params, const Sizes& sizes) {
    const std::vector<int> shape = sizes.integers(0, 4);
    require(shape[1] > 0 && shape[2] > 0 && shape[3] == weights[0], "the output's shape is ", shape,
            ", expected one that suits the weights ", weights);
    params.output_size = {shape[1], shape[2]};
  };
  const TransposeConv2dParams start{.strides = window_strides(node),
                                    .padding = node.padding(WindowFields::padding),
                                    .activation = node.activation(activation)};
  emit_weighted(node, from_values(start, 1, set), {.input = 2, .bias = 3, .size = 0});
}

/// Whether `BatchMatMul` takes inputs 0 and 1 as they are stored.
inline bool multiplies_stored(const Node& node) {
  const TensorInfo left = node.info(0);
  const TensorInfo right = node.info(1);
  return left.type == right.type && left.type != DataType::int16 && !right.quantization.is_per_channel() &&
         node.channel_coding(1) == nullptr;
}

/// The real values of input 1, as the right operand of a product.
inline Value real_weights(const Node& node) {
  const bool is_hybrid =
      is_float(node.info(0).type) && is_8bit(node.info(1).type) && node.channel_coding(1) == nullptr;
  return is_hybrid ? node.add(DequantizeParams{}, {node.hybrid_input(1)}) : real_input(node, 1);
}

/// The real values of the product of input 0, or a reshape of it, and input 1. Bytes are summed exactly.
inline Value real_product(const Node& node, const BatchMatMulParams& params, Value left) {
  const TensorInfo info = node.info(0);
  if (is_8bit(info.type) && multiplies_stored(node)) {
    const float unit = info.quantization.scale_at() * node.info(1).quantization.scale_at();
    const Value sums = node.add(params, {left, node.input(1)}, {DataType::int32});
    return node.add(MulParams{}, {cast(node, sums, {DataType::float32}), scalar_constant(node, unit)});
  }
  if (!is_float(info.type)) left = node.add(DequantizeParams{}, {left});
  return node.add(params, {left, real_weights(node)});
}

/// A fully connected layer whose weights or bias are activations, as in attention, and so cannot be packed.
inline void emit_computed_product(const Node& node, const FullyConnectedParams& params) {
  constexpr BatchMatMulParams product{.transpose_right = true};
  const Shape weights = node.shape(1, 2);
  node.check(!node.has_input(2) || node.builder().is_free(node.stored_input(1)) ||
                 node.shape(2).size() == weights[0],
             "the bias does not suit the weights ", weights);
  const bool is_one_row = params.keep_dims && node.shape(0).rank() == 1 && node.rank(0) == 1;
  Value rows = node.input(0);
  if (!params.keep_dims || is_one_row) {
    const auto set = [](ReshapeParams& rows_of, const Sizes& sizes) {
      rows_of.shape[1] = sizes.integers(0, 2)[1];
    };
    const ReshapeParams start{{is_one_row ? 1 : ReshapeParams::infer, 1}};
    rows = node.add(from_values(start, 1, set), {rows, node.builder().shape_of(node.stored_input(1))});
  }
  const auto shaped = [&](Value result) {
    return is_one_row ? node.add(ReshapeParams{{ReshapeParams::infer}}, {result}) : result;
  };
  const bool has_epilogue = node.has_input(2) || params.activation != Clamp{};
  if (!has_epilogue && multiplies_stored(node) && node.output_type().type == node.info(0).type)
    return node.set_outputs({shaped(node.add(product, {rows, node.input(1)}, node.output_type()))});
  Value result = real_product(node, product, rows);
  if (has_epilogue) {
    const OutputType real{node.graph().info(result).type};
    const Value bias = node.has_input(2) ? real_bias(node, {}) : node.add(FillParams{}, {}, real);
    result = node.add(AddParams{params.activation}, {result, bias});
  }
  emit_real(node, shaped(result));
}

/// Weights of 4 bits with a scale for each output, as blocks of a row each, so that kernels keep them in 4
/// bits. It is `Value{}` for any others.
inline Value rows_as_blocks(const Node& node) {
  const TensorInfo info = node.info(1);
  const Quantization& scales = info.quantization;
  if (!node.file_input(1).is_4bit || !is_float(node.info(0).type) || has_own_coding(node, 1) ||
      info.shape.rank() != 2 || scales.zero_point != 0 ||
      (scales.is_per_channel() && scales.channel_axis != 0))
    return {};
  BlockScales blocks{4, info.shape[1]};
  for (Index row = 0; row < info.shape[0]; ++row) blocks.scales.push_back(scales.scale_at(row));
  const Layer stored = node.graph().layer(node.input(1).layer);
  return add_block_weights(node.builder(), stored.view(), stored.data, std::move(blocks), stored.name);
}

inline void convert_fully_connected(const Node& node) {
  constexpr Field<FusedActivation> activation{0};
  constexpr Field<bool> shuffled_weights{1};
  constexpr Field<bool> keep_dims{2};
  constexpr Field<Bytes> quantization_spec{5};
  node.check<Unsupported>(!node.option(shuffled_weights),
                          "the weights are shuffled, expected the default format");
  node.check<Unsupported>(node.option(quantization_spec).empty(), "it has a quant_spec, expected none");
  const FullyConnectedParams params{.activation = node.activation(activation),
                                    .keep_dims = node.option(keep_dims)};
  if (!node.is_fixed(1) || !node.is_fixed(2)) return emit_computed_product(node, params);
  const Value blocks = rows_as_blocks(node);
  blocks ? node.emit(params, {node.input(0), blocks, flat_bias(node, 2)}) : emit_weighted(node, params);
}

/// An int32 output takes the sums of the stored bytes: as in TensorFlow Lite, their zero points play no part.
inline void emit_stored_sums(const Node& node, const BatchMatMulParams& params) {
  const auto stored = [&](int slot) {
    const TensorInfo info = node.info(slot);
    return info.quantization.zero_point == 0 ? node.input(slot) : cast(node, node.input(slot), {info.type});
  };
  node.set_outputs({node.add(params, {stored(0), stored(1)}, {DataType::int32})});
}

/// A product with one constant matrix is a fully connected layer, which packs it.
inline void convert_batch_matmul(const Node& node) {
  constexpr Field<bool> transpose_left{0};
  constexpr Field<bool> transpose_right{1};
  const BatchMatMulParams params{node.option(transpose_left), node.option(transpose_right)};
  node.check(node.input_count() == 2, "it has ", node.input_count(), " inputs, expected 2");
  if (node.output_type().type == DataType::int32) {
    emit_stored_sums(node, params);
  } else if (node.is_fixed(1) && node.shape(1).rank() == 2 && !params.transpose_left) {
    emit_weighted(node,
                  FullyConnectedParams{.transposed_weights = !params.transpose_right, .keep_dims = true});
  } else if (multiplies_stored(node)) {
    node.emit(params, node.inputs());
  } else {
    emit_real(node, real_product(node, params, node.input(0)));
  }
}

/// Sparse constants are expanded when they are read.
inline void convert_densify(const Node& node) { node.set_outputs({node.input(0)}); }

inline constexpr auto convolution_builtins = std::to_array<Builtin>({
    {"BATCH_MATMUL", convert_batch_matmul},
    {"CONV_2D", convert_conv_2d},
    {"CONV_3D", convert_conv_3d},
    {"DENSIFY", convert_densify},
    {"DEPTHWISE_CONV_2D", convert_depthwise_conv_2d},
    {"FULLY_CONNECTED", convert_fully_connected},
    {"TRANSPOSE_CONV", convert_transpose_conv},
});

}  // namespace weft::inline v1::detail::tflite
