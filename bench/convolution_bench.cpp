#include <cstdint>
#include <string>

#include "support/operators.hpp"
#include "weft/cpu/batch_matmul.hpp"
#include "weft/cpu/conv2d.hpp"
#include "weft/cpu/conv3d.hpp"
#include "weft/cpu/depthwise_conv2d.hpp"
#include "weft/cpu/fully_connected.hpp"
#include "weft/cpu/transpose_conv2d.hpp"
#include "weft/opencl.hpp"

namespace weft::bench {
namespace {

/// A layer with a bias. Quantised activations have symmetric int8 weights.
struct Layer {
  Shape input;
  Shape weights;
  int outputs;

  Problem in(DataType type) const {
    if (detail::is_float(type)) {
      return {.inputs = {{info(type, input)}},
              .weights = {{info(type, weights)}, {info(type, {outputs})}},
              .on_reference = false};
    }
    const Operand bytes{{DataType::int8, weights, {.scale = 1.0F / 2048}}, -127, 127};
    return {.inputs = {{info(type, input)}},
            .weights = {bytes, operand<std::int32_t>({outputs})},
            .on_reference = false};
  }
};

struct Square {
  int side;
  int inputs;
  int outputs;
  int kernel = 1;
  int stride = 1;

  std::string label() const {
    return detail::text(kernel, 'x', kernel, "s", stride, '_', side, 'x', side, '_', inputs, "to", outputs);
  }
};

void add_conv2d(DataType type, const Square& square, Layout layout = Layout::nhwc) {
  const auto [side, inputs, outputs, kernel, stride] = square;
  const Layer layer{detail::Volume{1, {1, side, side}, inputs}.shape(4, layout),
                    {outputs, kernel, kernel, inputs},
                    outputs};
  add(square.label() + (layout == Layout::nchw ? "_nchw" : ""),
      Conv2dParams{.strides = {stride, stride}, .padding = Padding::same, .layout = layout}, layer.in(type));
}

void add_depthwise(DataType type, const Square& square) {
  const auto [side, inputs, outputs, kernel, stride] = square;
  add(square.label(), DepthwiseConv2dParams{.strides = {stride, stride}, .padding = Padding::same},
      Layer{{1, side, side, inputs}, {1, kernel, kernel, outputs}, outputs}.in(type));
}

void add_layers(DataType type) {
  add_conv2d(type, {.side = 224, .inputs = 3, .outputs = 32, .kernel = 3, .stride = 2});
  add_conv2d(type, {.side = 112, .inputs = 16, .outputs = 96});
  add_conv2d(type, {.side = 56, .inputs = 144, .outputs = 24});
  add_conv2d(type, {.side = 14, .inputs = 384, .outputs = 64});
  add_conv2d(type, {.side = 7, .inputs = 320, .outputs = 1280});
  add_conv2d(type, {.side = 32, .inputs = 16, .outputs = 16, .kernel = 3});
  add_conv2d(type, {.side = 56, .inputs = 64, .outputs = 64, .kernel = 3});
  add_conv2d(type, {.side = 56, .inputs = 64, .outputs = 64, .kernel = 3}, Layout::nchw);
  add_conv2d(type, {.side = 14, .inputs = 256, .outputs = 256, .kernel = 3});

  add_depthwise(type, {.side = 112, .inputs = 32, .outputs = 32, .kernel = 3});
  add_depthwise(type, {.side = 112, .inputs = 96, .outputs = 96, .kernel = 3, .stride = 2});
  add_depthwise(type, {.side = 14, .inputs = 576, .outputs = 576, .kernel = 3});
  add_depthwise(type, {.side = 28, .inputs = 120, .outputs = 120, .kernel = 5});

  add("3x3x3_8x28x28_32to32", Conv3dParams{.padding = Padding::same},
      Layer{{1, 8, 28, 28, 32}, {3, 3, 3, 32, 32}, 32}.in(type));
  add("4x4s2_32x32_64to32", TransposeConv2dParams{.strides = {2, 2}, .padding = Padding::same},
      Layer{{1, 32, 32, 64}, {32, 4, 4, 64}, 32}.in(type));
  add("1024x1024x1024", FullyConnectedParams{}, Layer{{1024, 1024}, {1024, 1024}, 1024}.in(type));
  add("1x1280x1000", FullyConnectedParams{}, Layer{{1, 1280}, {1000, 1280}, 1000}.in(type));
  add("12x128x64x128", BatchMatMulParams{.transpose_right = true},
      {.inputs = {{info(type, {12, 128, 64})}, {info(type, {12, 128, 64})}}});
}

const Suite suite([] {
  add_layers(DataType::float32);
  add_layers(DataType::int8);
});

}  // namespace
}  // namespace weft::bench
