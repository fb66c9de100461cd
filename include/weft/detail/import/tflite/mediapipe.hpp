#pragma once

// MediaPipe's custom operators. Their options are the bytes of a struct of TensorFlow Lite's C interface.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <vector>

#include "weft/detail/import/tflite/composing.hpp"
#include "weft/detail/import/tflite/node.hpp"

namespace weft::inline v1::detail::tflite {

/// The start of `TfLiteTransposeConvParams`. Old files end it before the activation.
struct RawConvolution {
  std::int32_t padding;
  std::int32_t stride_width;
  std::int32_t stride_height;
  std::int32_t activation;
};

/// The start of `TfLitePoolParams`.
struct RawPooling {
  std::int32_t padding;
  std::int32_t stride_width;
  std::int32_t stride_height;
  std::int32_t width;
  std::int32_t height;
  std::int32_t activation;
};

template <class Raw>
Raw raw_options(const Node& node) {
  const Bytes stored = node.custom_options();
  node.check(stored.size() >= offsetof(Raw, activation), "its options have ", stored.size(),
             " bytes, expected at least ", offsetof(Raw, activation));
  Raw raw{};
  std::memcpy(&raw, stored.data(), std::min(stored.size(), sizeof(raw)));
  node.check<Unsupported>(raw.activation == 0, "it has a fused activation, expected none");
  return raw;
}

/// The C interface counts its paddings from 1.
inline Padding raw_padding(const Node& node, std::int32_t code) {
  node.check(code == 1 || code == 2, "the padding has the code ", code, ", expected SAME or VALID");
  return code == 1 ? Padding::same : Padding::valid;
}

/// Runtimes differ on the output's size where the stride does not divide the input, so the file must agree.
inline void check_declared_size(const Node& node, Value output) {
  const Shape declared = node.file_output(0).info.shape;
  const Shape found = node.graph().info(output).shape;
  node.check<Unsupported>(
      declared.rank() != found.rank() || declared == found || node.shape(0) != node.file_input(0).info.shape,
      "the output has the shape ", declared, ", expected ", found);
}

inline void convert_transpose_conv_bias(const Node& node) {
  const auto raw = raw_options<RawConvolution>(node);
  const Value output = node.add(TransposeConv2dParams{.strides = {raw.stride_height, raw.stride_width},
                                                      .padding = raw_padding(node, raw.padding)},
                                {node.input(0), node.weights(1), node.weights(2)}, node.output_type());
  check_declared_size(node, output);
  node.set_outputs({output});
}

/// The window of a pooling or an unpooling. Each position in it takes a layer or two.
inline Pooling2dParams raw_window(const Node& node) {
  constexpr Index most_positions = 64;
  const auto raw = raw_options<RawPooling>(node);
  const Pooling2dParams window{.kernel = {raw.height, raw.width},
                               .strides = {raw.stride_height, raw.stride_width},
                               .padding = raw_padding(node, raw.padding)};
  node.check(std::min({raw.height, raw.width, raw.stride_height, raw.stride_width}) > 0, "the window is ",
             window.kernel, " with the strides ", window.strides, ", expected positive numbers");
  node.check<Unsupported>(Index{raw.height} * raw.width <= most_positions, "the window is ", window.kernel,
                          ", expected at most ", most_positions, " positions");
  node.check<Unsupported>(node.info(0).type == DataType::float32 && node.shape(0).rank() == 4,
                          "the input is ", node.info(0), ", expected float32 images");
  return window;
}

/// Pads an image so that its whole windows are those of SAME padding, whatever its size.
inline Value padded_for(const Node& node, Value image, const Pooling2dParams& window) {
  if (window.padding == Padding::valid) return image;
  PadParams pad{.pads = {Ints(4), Ints(4)}, .value = -std::numeric_limits<double>::infinity()};
  for (int axis = 0; axis < 2; ++axis) {
    const int most = window.kernel[axis] - 1;
    const int least = std::max(window.kernel[axis] - window.strides[axis], 0);
    node.check<Unsupported>(least / 2 == most / 2, "the window is ", window.kernel, " with the strides ",
                            window.strides, ", expected one whose SAME padding starts alike for every size");
    pad.pads.before[axis + 1] = most / 2;
    pad.pads.after[axis + 1] = most - most / 2;
  }
  return node.add(pad, {image});
}

/// The element at one position of every whole window.
inline StridedSliceParams window_position(const Pooling2dParams& window, int row, int column) {
  const auto end = [](int position, int extent) {
    return position + 1 == extent ? std::numeric_limits<int>::max() : position + 1 - extent;
  };
  return {.begin = {0, row, column},
          .end = {std::numeric_limits<int>::max(), end(row, window.kernel[0]), end(column, window.kernel[1])},
          .strides = {1, window.strides[0], window.strides[1]}};
}

/// The second output is each maximum's row-major position in its window. It is a float, to which MediaPipe
/// adds a tenth so that it truncates safely.
inline void convert_max_pooling_with_argmax(const Node& node) {
  constexpr float margin = 0.1F;
  const Pooling2dParams window = raw_window(node);
  const Value padded = padded_for(node, node.input(0), window);
  std::vector<Value> positions;
  for (int row = 0; row < window.kernel[0]; ++row) {
    for (int column = 0; column < window.kernel[1]; ++column)
      positions.push_back(node.add(window_position(window, row, column), {padded}));
  }
  const Value best = node.add(ArgMinMaxParams{.axis = 0}, {node.add(StackParams{}, positions)});
  node.set_outputs({node.add(window, {node.input(0)}),
                    node.add(ActivationParams{.kind = ActivationKind::linear, .bias = margin},
                             {as_plain(node, best, DataType::float32)})});
}

/// Makes an image for each position of the window, and interleaves them. TensorFlow has an operator of the
/// same name whose indices are int32 offsets into the output.
inline void convert_max_unpooling(const Node& node) {
  const Pooling2dParams window = raw_window(node);
  node.check<Unsupported>(window.strides == window.kernel, "the strides are ", window.strides,
                          ", expected the window's ", window.kernel);
  node.check<Unsupported>(node.info(1) == node.info(0), "the indices are ", node.info(1), ", expected ",
                          node.info(0));
  const Value indices = as_plain(node, node.input(1), DataType::int32);
  const Value zero = scalar_value(node, 0);
  std::vector<Value> images;
  for (int position = 0; position < window.kernel[0] * window.kernel[1]; ++position) {
    const Value here =
        compared(node, indices, ComparisonKind::equal, scalar_value(node, position, DataType::int32));
    images.push_back(node.add(SelectParams{}, {here, node.input(0), zero}));
  }
  const Value output = node.add(BatchToSpaceNdParams{.block_shape = {window.kernel[0], window.kernel[1]}},
                                {node.add(ConcatParams{}, images)});
  check_declared_size(node, output);
  node.set_outputs({output});
}

inline constexpr auto mediapipe_builtins = std::to_array<Builtin>({
    {"custom 'Convolution2DTransposeBias'", convert_transpose_conv_bias},
    {"custom 'MaxPoolingWithArgmax2D'", convert_max_pooling_with_argmax},
    {"custom 'MaxUnpooling2D'", convert_max_unpooling},
});

}  // namespace weft::inline v1::detail::tflite
