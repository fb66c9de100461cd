#pragma once

// The small graphs on which `weft check` runs each family of kernels. Their sizes end in the middle of
// vectors and tiles, and are large enough to time.

#include <cmath>
#include <optional>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "cli/inputs.hpp"
#include "weft/ops.hpp"
#include "weft/ops/quantize_weights.hpp"

namespace weft::cli {

struct Sample {
  std::string name;
  Graph graph;
  /// Every OpenCL variant whose name starts like this is run. Without it, only the one that the device would
  /// choose.
  std::optional<std::string> variants{};
};

/// Builds a graph whose tensors are of one type, with values around -1 to 1.
class SampleBuilder {
 public:
  explicit SampleBuilder(DataType type) : type_(type) {}

  Value input(const Shape& shape) { return input({type_, shape, quantization(type_, 1)}); }
  Value input(const TensorInfo& info) { return graph_.input(text("input ", inputs_++), info); }

  Value constant(AnyTensor tensor) { return graph_.constant(std::move(tensor)); }
  AnyTensor seeded(const TensorInfo& info) { return seeded_input(info, random_); }

  Value add(Operation operation, std::same_as<Value> auto... inputs) {
    return graph_.add(std::move(operation), inputs...);
  }

  /// A layer with weights and a bias. Quantised weights are scaled so that its sums seldom saturate.
  Value add_weighted(Operation operation, Value input, const Shape& shape, detail::Index outputs) {
    constexpr float reach = 2;
    const DataType stored = type_ == DataType::int16 ? DataType::int8 : type_;
    const float depth = static_cast<float>(shape.size()) / static_cast<float>(outputs);
    const Value weights = constant(seeded({stored, shape, quantization(stored, 1 / std::sqrt(depth))}));
    const Value bias =
        constant(seeded({detail::is_float(type_) ? DataType::float32 : DataType::int32, {outputs}}));
    return graph_.add({.quantization = quantization(type_, reach)}, std::move(operation), input, weights,
                      bias);
  }

  /// Takes the graph, and leaves an empty one.
  Sample finish(std::string_view name, Value output, std::optional<std::string> variants = {}) {
    graph_.output("output", output);
    return {text(name, ' ', type_), std::exchange(graph_, {}), std::move(variants)};
  }

 private:
  static Quantization quantization(DataType type, float reach) {
    if (detail::is_float(type)) return {};
    const detail::IntegerRange range = detail::integer_range(type);
    constexpr int off_center = 3;
    return {.scale = 2 * reach / static_cast<float>(range.max - range.min),
            .zero_point = type == DataType::uint8 ? INT8_MAX + off_center : 0};
  }

  DataType type_;
  Graph graph_;
  std::mt19937 random_;
  int inputs_ = 0;
};

inline void add_convolutions(std::vector<Sample>& samples, DataType type) {
  // Unsigned bytes run the programs of signed ones, and int16 differs from floats only in its sums.
  const bool tries_all = type != DataType::uint8 && type != DataType::int16;
  const auto variants = [&](const char* prefix) {
    return tries_all ? std::optional<std::string>(prefix) : std::nullopt;
  };
  const DepthwiseConv2dParams depthwise{.padding = Padding::same};
  SampleBuilder b(type);
  samples.push_back(b.finish(
      "3x3 convolution",
      b.add_weighted(Conv2dParams{.padding = Padding::same}, b.input({1, 13, 11, 48}), {68, 3, 3, 48}, 68),
      variants("")));
  samples.push_back(
      b.finish("first convolution",
               b.add_weighted(Conv2dParams{.strides = {2, 2}}, b.input({1, 45, 47, 3}), {18, 3, 3, 3}, 18)));
  samples.push_back(b.finish(
      "transposed convolution",
      b.add_weighted(TransposeConv2dParams{.strides = {2, 2}}, b.input({1, 9, 7, 20}), {10, 3, 3, 20}, 10)));
  samples.push_back(b.finish("fully connected",
                             b.add_weighted(FullyConnectedParams{}, b.input({3, 400}), {132, 400}, 132)));
  samples.push_back(b.finish(
      "3x3 depthwise", b.add_weighted(depthwise, b.input({1, 27, 29, 36}), {1, 3, 3, 36}, 36), variants("")));
  samples.push_back(b.finish("5x5 depthwise", b.add_weighted(DepthwiseConv2dParams{.strides = {2, 2}},
                                                             b.input({1, 27, 29, 36}), {1, 5, 5, 36}, 36)));
  if (type == DataType::int16) return;
  const Value filtered = b.add_weighted(depthwise, b.input({1, 13, 11, 48}), {1, 3, 3, 48}, 48);
  samples.push_back(b.finish("separable convolution",
                             b.add_weighted(Conv2dParams{}, filtered, {36, 1, 1, 48}, 36),
                             variants("fused")));
  const Value expanded = b.add_weighted(Conv2dParams{}, b.input({1, 13, 11, 24}), {72, 1, 1, 24}, 72);
  const Value wide = b.add_weighted(depthwise, expanded, {1, 3, 3, 72}, 72);
  samples.push_back(b.finish("MobileNet block", b.add_weighted(Conv2dParams{}, wide, {36, 1, 1, 72}, 36),
                             variants("whole")));
}

inline void add_other_layers(std::vector<Sample>& samples, DataType type) {
  const Shape image{1, 27, 29, 36};
  SampleBuilder b(type);
  const auto add = [&](std::string_view name, Operation operation, auto... inputs) {
    samples.push_back(b.finish(name, b.add(std::move(operation), inputs...)));
  };
  const auto add_binary = [&](std::string_view name, Operation operation, const Shape& left,
                              const Shape& right) {
    const Value first = b.input(left);
    add(name, std::move(operation), first, b.input(right));
  };
  add_binary("sum", AddParams{}, image, image);
  add_binary("broadcast product", MulParams{}, image, {36});
  add_binary("concatenation", ConcatParams{.axis = 2}, {2, 27, 29}, {2, 27, 7});
  add("sigmoid", ActivationParams{.kind = ActivationKind::sigmoid}, b.input(image));
  add("max pooling", Pooling2dParams{.kernel = {3, 3}, .strides = {2, 2}}, b.input(image));
  add("mean", MeanParams{.axes = {1, 2}}, b.input(image));
  add("softmax", SoftmaxParams{}, b.input({5, 1001}));
  add("resize", ResizeParams{.kind = ResizeKind::bilinear, .size = {40, 41}}, b.input(image));
  add("transpose", TransposeParams{{0, 3, 1, 2}}, b.input(image));
  const Value factor = b.input(image);
  add("chain of maps", AddParams{}, b.add(MulParams{}, factor, factor), factor);
  const Value table = b.input({2, 385});
  add("gather", GatherParams{}, table, b.input({DataType::int32, {37}}));
}

inline void add_transformer_layers(std::vector<Sample>& samples, DataType type) {
  SampleBuilder b(type);
  const Value left = b.input({3, 37, 70});
  samples.push_back(b.finish("matrix product", b.add(BatchMatMulParams{}, left, b.input({3, 70, 44}))));
  samples.push_back(b.finish("layer normalisation", b.add(LayerNormalizationParams{}, b.input({37, 388}))));
  const Value tokens = b.input({1, 70, 96});
  samples.push_back(
      b.finish("attention", b.add(AttentionParams{.heads = 3, .causal = true}, tokens, tokens, tokens)));
  if (type != DataType::float32) return;
  const AnyTensor weights = b.seeded({type, {132, 416}});
  for (const detail::Index rows : {1, 19}) {
    const Value blocks = b.constant(quantize_weights(weights, {.bits = 4, .block_size = 32}));
    samples.push_back(b.finish(text("4-bit product of ", rows),
                               b.add(FullyConnectedParams{}, b.input({rows, 416}), blocks)));
  }
  const Value bytes = b.constant(b.seeded({DataType::int8, {132, 416}, {.scale = 1.F / INT8_MAX}}));
  samples.push_back(
      b.finish("dynamic 8-bit product", b.add(DynamicFullyConnectedParams{}, b.input({19, 416}), bytes)));
  const Value steps = b.input({1, 9, 20});
  const Value state = b.input({1, 36});
  const Value input_weights = b.constant(b.seeded({type, {3 * 36, 20}}));
  samples.push_back(b.finish(
      "GRU", b.add(GruParams{}, steps, state, input_weights, b.constant(b.seeded({type, {3 * 36, 36}})))));
}

inline void add_camera_frame(std::vector<Sample>& samples) {
  SampleBuilder b(DataType::float32);
  const ImageToTensorParams params{
      .format = PixelFormat::nv12, .size = {37, 45}, .mean = {128, 128, 128}, .deviation = {128, 128, 128}};
  const AffineMap to_frame = AffineMap::fit({{60, 45}, 100, 100, 1}, params.size, ImageFit::crop).inverse();
  const Value map = b.constant(AnyTensor(TensorView<const float>(to_frame.coefficients().data(), {2, 3})));
  const Value luma = b.input({DataType::uint8, {90, 120}});
  samples.push_back(
      b.finish("camera frame", b.add(params, luma, b.input({DataType::uint8, {45, 120}}), map)));
}

inline std::vector<Sample> check_samples() {
  using enum DataType;
  std::vector<Sample> samples;
  for (const DataType type : {float32, float16, int8, uint8, int16}) add_convolutions(samples, type);
  for (const DataType type : {float32, float16, int8}) add_other_layers(samples, type);
  for (const DataType type : {float32, float16}) add_transformer_layers(samples, type);
  add_camera_frame(samples);
  return samples;
}

}  // namespace weft::cli
