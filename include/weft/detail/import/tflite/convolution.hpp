#pragma once

// The builtins that multiply by weights. In a hybrid model, floats meet 8-bit weights: weft multiplies by
// their real values, where TensorFlow Lite also quantises the activations.

#include <array>
#include <cstdint>
#include <vector>

#include "weft/detail/import/tflite/node.hpp"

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

/// Input, weights and bias.
inline std::vector<Value> weighted_inputs(const Node& node) {
  return {node.input(0), node.weights(1), node.weights(2)};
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
  node.emit(Conv2dParams{.strides = window_strides(node),
                         .dilations = {node.option(dilation_height), node.option(dilation_width)},
                         .padding = node.padding(WindowFields::padding),
                         .groups = channel_ratio(node, node.shape(0, 4).back(), node.shape(1, 4).back()),
                         .activation = node.activation(activation)},
            weighted_inputs(node));
}

/// The depth multiplier comes from the shapes, because files often leave the option at 0.
inline void convert_depthwise_conv_2d(const Node& node) {
  constexpr Field<FusedActivation> activation{4};
  constexpr Dilation dilation_width{5};
  constexpr Dilation dilation_height{6};
  node.emit(DepthwiseConv2dParams{.strides = window_strides(node),
                                  .dilations = {node.option(dilation_height), node.option(dilation_width)},
                                  .padding = node.padding(WindowFields::padding),
                                  .depth_multiplier =
                                      channel_ratio(node, node.shape(1, 4).back(), node.shape(0, 4).back()),
                                  .activation = node.activation(activation)},
            weighted_inputs(node));
}

inline void convert_conv_3d(const Node& node) {
  constexpr Field<std::int32_t> stride_depth{1};
  constexpr Field<std::int32_t> stride_width{2};
  constexpr Field<std::int32_t> stride_height{3};
  constexpr Field<FusedActivation> activation{4};
  constexpr Dilation dilation_depth{5};
  constexpr Dilation dilation_width{6};
  constexpr Dilation dilation_height{7};
  node.emit(Conv3dParams{.strides = {node.option(stride_depth), node.option(stride_height),
                                     node.option(stride_width)},
                         .dilations = {node.option(dilation_depth), node.option(dilation_height),
                                       node.option(dilation_width)},
                         .padding = node.padding(WindowFields::padding),
                         .activation = node.activation(activation)},
            weighted_inputs(node));
}

/// Its inputs are the output's shape, the weights, the input and the bias.
inline void convert_transpose_conv(const Node& node) {
  constexpr Field<FusedActivation> activation{3};
  const std::vector<int> shape = node.integers(0, 4);
  node.check(shape[1] > 0 && shape[2] > 0 && shape[3] == node.shape(1, 4)[0], "the output's shape is ", shape,
             ", expected one that suits the weights ", node.shape(1));
  node.emit(TransposeConv2dParams{.strides = window_strides(node),
                                  .padding = node.padding(WindowFields::padding),
                                  .output_size = {shape[1], shape[2]},
                                  .activation = node.activation(activation)},
            {node.input(2), node.input(1), node.optional_input(3)});
}

/// A fully connected layer whose weights are activations, as in attention, and so cannot be packed.
inline void emit_computed_product(const Node& node, const FullyConnectedParams& params) {
  const bool has_epilogue = node.has_input(2) || params.activation != Clamp{};
  node.check<Unsupported>(
      !has_epilogue || is_float(node.info(0).type),
      "quantised weights are computed as the model runs, expected no bias or activation then");
  Value rows = node.input(0);
  if (!params.keep_dims)
    rows = node.add(ReshapeParams{{ReshapeParams::infer, Node::saturated(node.shape(1, 2)[1])}}, {rows});
  Value result =
      node.add(BatchMatMulParams{.transpose_right = true}, {rows, node.input(1)}, node.output_type());
  if (has_epilogue) {
    const Value bias = node.has_input(2) ? node.input(2) : node.add(FillParams{}, {}, node.output_type());
    result = node.add(AddParams{params.activation}, {result, bias});
  }
  node.set_outputs({result});
}

inline void convert_fully_connected(const Node& node) {
  constexpr Field<FusedActivation> activation{0};
  constexpr Field<bool> shuffled_weights{1};
  constexpr Field<bool> keep_dims{2};
  node.check<Unsupported>(!node.option(shuffled_weights),
                          "the weights are shuffled, expected the default format");
  const FullyConnectedParams params{.activation = node.activation(activation),
                                    .keep_dims = node.option(keep_dims)};
  if (node.is_fixed(1) && node.is_fixed(2)) {
    node.emit(params, weighted_inputs(node));
  } else {
    emit_computed_product(node, params);
  }
}

/// A product with one constant matrix is a fully connected layer, which packs it.
inline void convert_batch_matmul(const Node& node) {
  constexpr Field<bool> transpose_left{0};
  constexpr Field<bool> transpose_right{1};
  const TensorInfo right = node.info(1);
  const bool is_weight_type = is_float(right.type) || is_8bit(right.type);
  if (node.is_fixed(1) && right.shape.rank() == 2 && is_weight_type && !node.option(transpose_left)) {
    node.emit(FullyConnectedParams{.transposed_weights = !node.option(transpose_right), .keep_dims = true},
              {node.input(0), node.input(1)});
    return;
  }
  const bool is_hybrid = is_float(node.info(0).type) && !is_float(right.type);
  node.emit(BatchMatMulParams{.transpose_left = node.option(transpose_left),
                              .transpose_right = node.option(transpose_right)},
            {node.input(0), is_hybrid ? node.add(DequantizeParams{}, {node.input(1)}) : node.input(1)});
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
