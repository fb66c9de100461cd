// The passes for what exporters and quantisers write.

#include <numbers>

#include "graph/support.hpp"
#include "weft/detail/graph/axis_moves.hpp"
#include "weft/graph/shape_of.hpp"

namespace weft::test::exported_test {
namespace {

using Kind = ActivationKind;
constexpr ActivationParams relu{};

/// Writes layers as an importer of an NCHW format does.
struct Exporter : Builder {
  Value to_nchw(Value image) { return graph.add(TransposeParams{{0, 3, 1, 2}}, image); }
  Value to_nhwc(Value planes) { return graph.add(TransposeParams{{0, 2, 3, 1}}, planes); }
  Value number(float value) { return graph.constant(Tensor<float>::from({}, {value})); }
  Value add(Value a, Value b) { return graph.add(AddParams{}, a, b); }
  Value mul(Value a, Value b) { return graph.add(MulParams{}, a, b); }

  Value planar_conv(Value planes, std::int64_t outputs, int kernel = 3) {
    return to_nchw(conv(to_nhwc(planes), outputs, kernel, {.padding = Padding::same}));
  }

  /// The optimised network, which must give the results of the unoptimised one.
  Network optimized(Value result, double fraction = 1e-4) {
    output(result);
    const Network network = compile(graph, {reference_backend()});
    check_agreement(network, plain(), fraction);
    return network;
  }

  Network plain() const { return compile(graph, {reference_backend()}, {.optimize = false}); }
  Names steps(Value result) { return steps_of(optimized(result)); }
};

AnyTensor run_at(const Network& network, const std::vector<Shape>& shapes) {
  Execution execution(network);
  std::vector<AnyTensor> inputs;
  for (const Shape& shape : shapes) {
    inputs.push_back(Random(2).tensor({DataType::float32, shape}));
    execution.bind_input(inputs.size() - 1, inputs.back());
  }
  execution.run();
  return AnyTensor(execution.output(0));
}

TEST_CASE("an NCHW network transposes only at its ports") {
  Exporter net;
  Graph& graph = net.graph;
  const Value stem = graph.add(relu, net.normalize(net.planar_conv(net.input({2, 3, 6, 5}), 8), {.axis = 1}));
  const Value gate = graph.add(MeanParams{{2, 3}, true}, stem);
  const Value joined =
      graph.add(ConcatParams{1}, net.mul(stem, gate), net.add(net.planar_conv(stem, 8), stem));
  const Value padded = graph.add(PadParams{{{0, 0, 1, 1}, {0, 0, 1, 1}}}, joined);
  const Value last = net.to_nchw(net.conv(net.to_nhwc(padded), 4, 3));
  Names expected{"Transpose", "Conv2d", "Mean", "Conv2d", "Mul", "Add", "Concat", "Conv2d"};
  Names steps;
  SECTION("with an image as its output") {
    steps = net.steps(graph.add(relu, last));
    expected.emplace_back("Transpose");
  }
  SECTION("and not at all where the channels are all that remain") {
    steps = net.steps(graph.add(MeanParams{{2, 3}}, last));
    expected.emplace_back("Mean");
  }
  CHECK_THAT(steps, Catch::UnorderedEquals(expected));
}

TEST_CASE("layers with an NCHW layout turn to channels-last together") {
  Exporter net{GENERATE(DataType::float32, DataType::int8)};
  const auto convolve = [&](Value x) {
    return net.weighted(Conv2dParams{.layout = Layout::nchw}, x, {4, 3, 3, net.shape(x)[1]}, 4);
  };
  const Value pooled = net.graph.add(Pooling2dParams{.kernel = {2, 2}, .layout = Layout::nchw},
                                     net.graph.add(relu, convolve(net.input({1, 3, 9, 8}))));
  CHECK(net.steps(convolve(pooled)) == Names{"Transpose", "Conv2d", "Pooling2d", "Conv2d", "Transpose"});
}

TEST_CASE("a transposition does not move to where it would copy more") {
  Exporter net;
  const Value planes = net.to_nchw(net.conv(net.input({1, 4, 4, 3}), 8));
  SECTION("past a layer that enlarges") {
    CHECK(net.steps(net.graph.add(TileParams{{1, 1, 2, 2}}, net.graph.add(relu, planes))) ==
          Names{"Conv2d", "Transpose", "Tile"});
  }
  SECTION("onto another operand") {
    CHECK(net.steps(net.add(planes, net.input({1, 8, 4, 4}))) == Names{"Conv2d", "Transpose", "Add"});
  }
}

TEST_CASE("a transposition that moves only axes of one element copies nothing") {
  Exporter net;
  const Value planes = net.to_nchw(net.conv(net.input({2, 3, 3, 4}), 8, 3));
  const Network network = net.optimized(net.graph.add(ReshapeParams{{-1, 8}}, planes));
  CHECK(steps_of(network) == Names{"Conv2d"});
  check_agreement({run_at(network, {{1, 5, 4, 4}})}, {run_at(net.plain(), {{1, 5, 4, 4}})});
}

TEST_CASE("layouts are chosen for free dimensions, through layers that are sized by shapes") {
  Exporter net;
  Graph& graph = net.graph;
  const Value x = graph.input("x", {DataType::float32, {1, 3, 1, 1}}, {2, 3});
  // No example suits this convolution, so all shapes from here on are guessed.
  const Value first = net.to_nchw(net.conv(net.to_nhwc(x), 8, 3));
  const auto crop = [](SliceParams& params, const Sizes& sizes) {
    params = {{0, 0, 1, 0},
              {-1, -1, sizes.integers(0)[2] - 1, static_cast<int>(sizes.inputs[0].shape[3]) / 2}};
  };
  const Value cropped =
      graph.add(with_sizes(SliceParams{}, 1, crop), graph.add(relu, first), shape_of(graph, first));
  net.output(net.planar_conv(cropped, 2));
  const Network network = compile(graph, {reference_backend()});
  const std::vector<LayerId> layers = network.graph().layers(LayerKind::operation);
  CHECK(std::count_if(layers.begin(), layers.end(),
                      [&](LayerId id) { return network.graph().layer(id).type_name() == "Transpose"; }) == 2);
  for (const Shape& shape : {Shape{1, 3, 7, 10}, Shape{2, 3, 9, 6}})
    check_agreement({run_at(network, {shape})}, {run_at(net.plain(), {shape})});
}

TEST_CASE("an operand that has been moved still broadcasts at another rank") {
  Exporter net;
  const Value planes = net.planar_conv(net.input({1, 3, 4, 5}), 8);
  const Value sum = net.add(planes, net.input({1, 8, 1, 1}));
  const Network network = net.optimized(net.planar_conv(sum, 2));
  const std::vector<Shape> shapes{{1, 3, 4, 5}, {4, 5}};
  check_agreement({run_at(network, shapes)}, {run_at(net.plain(), shapes)});
}

TEST_CASE("sequences stay images of one row from convolution to convolution") {
  Exporter net;
  const detail::AxisMap flatten = detail::AxisMap::dropping(4, {2});
  const auto convolve = [&](Value x) {
    const Value row = net.graph.add(detail::reshape_axes(flatten.inverse()), x);
    return net.graph.add(detail::reshape_axes(flatten), net.planar_conv(row, 8, 1));
  };
  const Value first = net.graph.add(relu, net.add(convolve(net.input({2, 3, 7})), net.constant({8, 1})));
  CHECK(net.steps(net.graph.add(TransposeParams{{0, 2, 1}}, convolve(first))) ==
        Names{"Transpose", "Conv2d", "Conv2d"});
}

TEST_CASE("identical layers are merged") {
  Exporter net;
  const Value x = net.input({3, 4});
  const auto branch = [&](float term) { return net.graph.add(ExpParams{}, net.add(x, net.number(term))); };
  const Value first = branch(1);
  CHECK(net.steps(net.graph.add(ConcatParams{1}, first, branch(2), branch(1))) ==
        Names{"Add", "Exp", "Add", "Exp", "Concat"});
}

TEST_CASE("a product with a constant, and its bias, become a fully connected layer") {
  Exporter net;
  const bool transposed = GENERATE(false, true);
  const Value product = net.graph.add(BatchMatMulParams{.transpose_right = transposed}, net.input({2, 3, 5}),
                                      net.constant(transposed ? Shape{4, 5} : Shape{5, 4}));
  CHECK(net.steps(net.graph.add(relu, net.add(net.constant({4}), product))) == Names{"FullyConnected"});
}

TEST_CASE("constants for each channel are absorbed into a convolution") {
  Exporter net;
  const Value x = net.graph.add(ActivationParams{Kind::tanh}, net.conv(net.input({1, 5, 4, 3}), 4));
  const auto affine = [&](Value y) {
    return net.add(net.mul(y, net.constant({4})), net.constant({1, 1, 1, 4}));
  };
  const auto after_first = [&](Value result) {
    const Names steps = net.steps(result);
    return Names(steps.begin() + 2, steps.end());
  };
  SECTION("after it") { CHECK(after_first(affine(net.depthwise(x))) == Names{"DepthwiseConv2d"}); }
  SECTION("before it") { CHECK(after_first(net.conv(affine(x), 6, 3)) == Names{"Conv2d"}); }
  SECTION("but no shift before padding") {
    CHECK(after_first(net.depthwise(affine(x))) == Names{"Mul", "Add", "DepthwiseConv2d"});
  }
  SECTION("and none for each column") {
    CHECK(after_first(net.mul(net.conv(x, 4), net.constant({4, 1}))) == Names{"Conv2d", "Mul"});
  }
}

TEST_CASE("spelled-out activations become one layer") {
  Exporter net;
  Graph& graph = net.graph;
  const Value x = net.mul(net.input({50}), net.number(5));
  const auto apply = [&](Kind kind, Value y) { return graph.add(ActivationParams{kind}, y); };
  const auto found = [&](Value result) -> std::string_view {
    const Network network = net.optimized(result, 1e-6);
    if (steps_of(network) != Names{"Mul", "Activation"}) return "none";
    return to_string(network.graph().layer(result.layer).get_if<ActivationParams>()->kind);
  };
  const auto gelu_of = [&](Value inner) {
    const Value gate = net.add(apply(Kind::tanh, net.mul(inner, net.number(0.7978846F))), net.number(1));
    return net.mul(net.mul(x, net.number(0.5F)), gate);
  };
  SECTION("SiLU") { CHECK(found(net.mul(apply(Kind::sigmoid, x), x)) == "silu"); }
  SECTION("hard swish, by ReLU6") {
    const Value gate = apply(Kind::bounded_relu, net.add(x, net.number(3)));
    CHECK(found(graph.add(DivParams{}, net.mul(x, gate), net.number(6))) == "hard_swish");
  }
  SECTION("hard swish, by a hard sigmoid") {
    const float slope = GENERATE(1.F / 6, 0.2F);
    const Value ramp = graph.add(ActivationParams{.kind = Kind::linear, .alpha = slope, .bias = 0.5F}, x);
    const Value gate = graph.add(ActivationParams{.kind = Kind::bounded_relu, .max = 1}, ramp);
    CHECK(found(net.mul(x, gate)) == (slope == 0.2F ? "none" : "hard_swish"));
  }
  SECTION("GELU, by a power") {
    const Value cube = graph.add(PowParams{}, x, net.number(3));
    CHECK(found(gelu_of(net.add(x, net.mul(cube, net.number(0.044715F))))) == "gelu_tanh");
  }
  SECTION("GELU, by products") {
    const Value square = net.mul(net.mul(net.number(0.044715F), x), x);
    CHECK(found(gelu_of(net.mul(x, net.add(net.number(1), square)))) == "gelu_tanh");
  }
  SECTION("GELU, by the error function") {
    const Value error = graph.add(ErfParams{}, graph.add(DivParams{}, x, net.number(1.4142135F)));
    CHECK(found(net.mul(net.mul(x, net.add(error, net.number(1))), net.number(0.5F))) == "gelu");
  }
  SECTION("not with a term missing") { CHECK(found(gelu_of(x)) == "none"); }
}

/// Writes layers as a static quantiser does.
struct Quantizer : Exporter {
  DataType bytes = DataType::int8;
  bool may_fuse = true;

  Value rounded(Value real, float scale = 0.04F) {
    const Quantization quantization{scale, bytes == DataType::int8 ? -9 : 120};
    return graph.add(DequantizeParams{}, graph.add({.type = bytes, .quantization = quantization},
                                                   QuantizeParams{may_fuse}, real));
  }

  Value weights(const Shape& shape, int axis) {
    std::vector<float> scales;
    while (std::ssize(scales) < shape[axis]) scales.push_back(random.real(0.001F, 0.004F));
    const TensorInfo info{DataType::int8, shape, Quantization::per_channel(scales, axis)};
    return graph.add(DequantizeParams{}, graph.constant(random.tensor(info)));
  }

  Value quantized_conv(Value planes) {
    const Value filter = weights({8, 3, 3, shape(planes)[1]}, 0);
    return to_nchw(graph.add(Conv2dParams{.padding = Padding::same}, to_nhwc(planes), filter, constant({8})));
  }
};

TEST_CASE("float layers between conversions become integer ones") {
  Quantizer net;
  net.bytes = GENERATE(DataType::int8, DataType::uint8);
  net.may_fuse = GENERATE(true, false);
  Graph& graph = net.graph;
  const Value x = net.rounded(net.input({2, 3, 6, 5}), 0.01F);
  const Value stem = net.rounded(graph.add(relu, net.quantized_conv(x)));
  const Value sum = net.rounded(graph.add(relu, net.add(net.rounded(net.quantized_conv(stem)), stem)), 0.05F);
  const Value scaled = net.rounded(net.mul(sum, net.rounded(net.constant({8, 1, 1}), 0.01F)));
  const Value joined = net.rounded(graph.add(ConcatParams{1}, scaled, stem));
  const Value mean = net.rounded(graph.add(MeanParams{{2, 3}, true}, joined), 0.01F);
  const Value flat = net.rounded(graph.add(ReshapeParams{{-1, 16}}, mean), 0.01F);
  const Value logits = net.rounded(graph.add(BatchMatMulParams{}, flat, net.weights({16, 10}, 1)), 0.005F);
  const Network network = net.optimized(logits, net.may_fuse ? 0.05 : 1e-4);

  Names on_bytes;
  for (const LayerId id : network.graph().topological_order()) {
    const Layer& layer = network.graph().layer(id);
    if (layer.operation && layer.outputs[0].type == net.bytes) on_bytes.emplace_back(layer.type_name());
  }
  std::erase(on_bytes, "Transpose");
  std::erase(on_bytes, "Reshape");
  if (net.may_fuse) {
    CHECK(on_bytes ==
          Names{"Quantize", "Conv2d", "Conv2d", "Add", "Mul", "Concat", "Mean", "FullyConnected"});
  } else {
    CHECK(on_bytes == Names(on_bytes.size(), "Quantize"));
  }
}

}  // namespace
}  // namespace weft::test::exported_test
