// Layers that an OpenCL kernel does beside its own, and tensors that it writes in place. Each program takes a
// CPU driver a second or two to build, so the cases share their types and their channel counts.

#include "graph/support.hpp"
#include "support/device_kind.hpp"
#include "support/effort.hpp"
#include "weft/graph/backends/opencl.hpp"

namespace weft::test::mergers_test {
namespace {

using enum DataType;

constexpr ActivationParams leaky{.kind = ActivationKind::leaky_relu, .alpha = 0.3F};
const Shape image{2, 5, 3, 16};

/// Checks which layers launch a kernel, and that the results are those of the CPU's layers one by one.
void check_launches(const Graph& graph, const Names& expected, double fraction = 1e-4) {
  const Network network = compile(graph, {backend(gpu())});
  Names launches = steps_of(network);
  std::erase(launches, "Copy");
  CHECK(launches == expected);
  check_agreement(network, compile(graph, {cpu_backend()}, {.optimize = false}), fraction);
}

Builder of_either_type() { return {GENERATE(float32, uint8)}; }

TEST_CASE("elementwise layers run in the epilogue of the convolution before them") {
  Builder net = of_either_type();
  const Value x = net.input(image);
  const Value convolved = net.conv(x, 16);
  const auto sloped = [&](Value value, const Shape& slopes) {
    return net.compute(PreluParams{}, value, net.constant(slopes));
  };
  Names expected{"Conv2d"};

  SECTION("with operands that broadcast in any usual way") {
    const Shape shape =
        GENERATE(Shape{}, Shape{16}, Shape{2, 1, 1, 16}, Shape{5, 3, 16}, Shape{2, 5, 3, 1}, image);
    net.output(net.compute(MaximumParams{}, net.input(shape), net.compute(leaky, sloped(convolved, {16}))));
  }
  SECTION("where a chain reads its input again") {
    net.output(net.compute(MulParams{}, net.compute(AbsParams{}, net.compute(leaky, convolved)), convolved));
  }
  SECTION("and store a result that another layer reads") {
    net.output(convolved);
    net.output(sloped(convolved, {16}));
  }
  SECTION("but store no second one") {
    const Value active = sloped(convolved, {16});
    for (const Value value : {convolved, active, net.compute(NegParams{}, active)}) net.output(value);
    expected.emplace_back("Neg");
  }
  SECTION("but not where an operand repeats along a middle axis") {
    net.output(sloped(convolved, {5, 1, 16}));
    expected.emplace_back("Prelu");
  }
  SECTION("but not where the result is larger") {
    net.output(net.compute(MaximumParams{}, convolved, net.input({3, 1, 1, 1, 1})));
    expected.emplace_back("Maximum");
  }
  SECTION("of the later of two") {
    net.output(net.compute(MaximumParams{}, convolved, net.conv(x, 16)));
    expected.emplace_back("Conv2d");
  }
  check_launches(net.graph, expected);
}

TEST_CASE("every kind of convolution has an epilogue") {
  const DeviceKind kind(true);
  Builder net{GENERATE(int8, float16)};
  const Value x = net.input({1, 6, 5, 6});
  const auto finish = [&](Value value) {
    net.output(net.compute(PreluParams{}, value, net.constant({net.shape(value).back()})));
  };
  finish(net.depthwise(x));
  finish(net.conv(net.depthwise(net.conv(x, 10)), 7));
  finish(net.weighted(Conv2dParams{.groups = 2}, x, {10, 1, 2, 3}, 10));
  finish(net.weighted(FullyConnectedParams{}, net.input({3, 6}), {5, 6}, 5));
  Names expected{"DepthwiseConv2d", "Bottleneck", "Conv2d", "FullyConnected"};
  if (!briefly()) {
    finish(net.weighted(TransposeConv2dParams{.strides = {2, 2}}, x, {3, 2, 2, 6}, 3));
    expected.emplace_back("TransposeConv2d");
  }
  check_launches(net.graph, expected, 4e-3);
}

TEST_CASE("a chain converts between types as its layers would") {
  Builder net{uint8};
  Graph& graph = net.graph;
  const LayerOptions bytes{.type = int8, .quantization = net.random.quantization(int8)};
  const Value reals = graph.add(DequantizeParams{}, net.conv(net.input(image), 16));
  net.output(graph.add(bytes, QuantizeParams{}, graph.add(AbsParams{}, reals)));
  const Value wrapped = graph.add({.type = int8}, CastParams{.wrap = true}, net.input({33}));
  net.output(graph.add({.type = float32}, CastParams{}, wrapped));
  check_launches(graph, {"Conv2d", "MapChain"}, 0);
}

TEST_CASE("a residual is read before its channels are padded") {
  Builder net = of_either_type();
  const int channels = GENERATE(12, 10);
  const auto [before, value] = GENERATE(std::pair(0, 0.0), std::pair(1, 0.0), std::pair(0, 0.5));
  const PadParams pad{.pads = {{0, 0, 0, before}, {0, 0, 0, 16 - channels - before}}, .value = value};
  const Value padded = net.graph.add(pad, net.input({2, 5, 3, channels}));
  net.output(net.compute(AddParams{}, net.conv(net.input(image), 16), padded));
  check_launches(net.graph,
                 before == 0 && value == 0 ? Names{"ResidualConv2d"} : Names{"Pad", "ResidualConv2d"});
}

TEST_CASE("a residual is read before it is halved") {
  Builder net = of_either_type();
  const auto [kind, height] = GENERATE(std::pair(PoolingKind::max, 10), std::pair(PoolingKind::max, 9),
                                       std::pair(PoolingKind::average, 10));
  const int channels = GENERATE(16, 10);
  const Pooling2dParams pooling{.kind = kind, .kernel = {2, 2}, .strides = {2, 2}, .padding = Padding::same};
  Value residual = net.graph.add(pooling, net.input({2, height, 6, channels}));
  if (channels < 16) residual = net.graph.add(PadParams{.pads = {{}, {0, 0, 0, 16 - channels}}}, residual);
  net.output(net.compute(AddParams{}, net.conv(net.input(image), 16), residual));
  const bool halves = kind == PoolingKind::max && height == 10;
  check_launches(net.graph, halves ? Names{"ResidualConv2d"} : Names{"Pooling2d", "ResidualConv2d"});
}

TEST_CASE("a classifier pools its own input") {
  const DeviceKind kind(true);
  Builder net = of_either_type();
  const Value x = net.input({2, 5, 3, 22});
  Names expected{"FullyConnected"};
  const auto classify = [&](Value pooled) {
    const Value rows = net.graph.add(ReshapeParams{{ReshapeParams::infer, 22}}, pooled);
    net.output(net.weighted(FullyConnectedParams{}, rows, {7, 22}, 7));
  };
  SECTION("by a mean") { classify(net.compute(MeanParams{{1, 2}}, x)); }
  SECTION("by an average pooling") {
    classify(net.graph.add(
        Pooling2dParams{.kind = PoolingKind::average, .kernel = {5, 3}, .activation = Clamp::relu()}, x));
  }
  SECTION("but not by a mean of other axes") {
    classify(net.compute(MeanParams{{1}}, x));
    expected = {"Mean", "FullyConnected"};
  }
  SECTION("or by a maximum") {
    classify(net.graph.add(Pooling2dParams{.kind = PoolingKind::max, .kernel = {5, 3}}, x));
    expected = {"Pooling2d", "FullyConnected"};
  }
  check_launches(net.graph, expected);
}

TEST_CASE("convolutions on a device write their channels into a concatenation") {
  Builder net;
  const Value x = net.input(image);
  const Value first = net.compute(leaky, net.conv(x, 16));
  const bool copies = GENERATE(false, true);
  const Value second = copies ? x : net.conv(x, 4);
  net.output(net.graph.add(ConcatParams{3}, first, second, net.depthwise(x)));
  check_launches(net.graph, copies ? Names{"Conv2d", "DepthwiseConv2d", "Concat"}
                                   : Names{"Conv2d", "Conv2d", "DepthwiseConv2d"});
}

TEST_CASE("merged layers come apart for a debug callback, and for shapes that do not suit") {
  Builder net;
  const Value convolved = net.conv(net.input(image), 16);
  net.output(net.compute(MaximumParams{}, convolved, net.input(image)));
  const Network network = compile(net.graph, {backend(gpu())});
  std::array executions{Execution(network), Execution(compile(net.graph, {cpu_backend()}))};
  std::array<AnyTensor, 2> inputs;
  const auto run_both = [&](const Shape& first, const Shape& second) {
    inputs = {net.random.tensor({float32, first}), net.random.tensor({float32, second})};
    for (Execution& execution : executions) {
      for (std::size_t index = 0; index < inputs.size(); ++index) execution.bind_input(index, inputs[index]);
      execution.run();
    }
    check_agreement({AnyTensor(executions[0].output(0))}, {AnyTensor(executions[1].output(0))});
  };
  run_both(image, image);
  run_both({1, 1, 3, 16}, image);

  std::array<std::vector<AnyTensor>, 2> seen;
  for (std::size_t side = 0; side < seen.size(); ++side) {
    executions[side].set_debug_callback(
        [&, side](const Layer& /*layer*/, int /*slot*/, const AnyConstView& result) {
          seen[side].emplace_back(result);
        });
  }
  run_both(image, image);
  REQUIRE(seen[0].size() == 2);
  check_agreement(seen[0], seen[1]);
  executions[0].set_debug_callback({});
  run_both(image, image);
  CHECK(executions[0].profile().at(1).variant == "in its neighbour");
}

TEST_CASE("inputs and outputs of any size pass through the pinned memory") {
  Builder net;
  for (const int size : {3, 60'000, 60'000, 300'000, 300'000, 600'000})
    net.output(net.graph.add(NegParams{}, net.input({size})));
  for (int run = 0; run < 2; ++run) check_launches(net.graph, Names(6, "Neg"), 0);
}

}  // namespace
}  // namespace weft::test::mergers_test
