#include "graph/random_graph.hpp"
#include "support/backends.hpp"
#include "support/device_kind.hpp"
#include "support/effort.hpp"
#include "weft/graph/backends/cpu.hpp"
#include "weft/graph/backends/opencl.hpp"
#include "weft/graph/backends/reference.hpp"

namespace weft::test::passes_test {
namespace {

const Shape image{1, 9, 8, 8};
constexpr ActivationParams relu{};

/// The reference, with the fused operators that it otherwise lacks.
BackendPointer fusing_backend() {
  Registry<Reference> registry;
  registry.add<Conv2dParams>().add<DepthwiseConv2dParams>().add<AddParams>().add<ActivationParams>();
  return backend(Reference{}, registry.add_fusions());
}

/// The steps of the optimised network, which must give the results of the unoptimised one.
Names optimized(Builder& net, Value result, const Backends& backends = {reference_backend()}) {
  net.output(result);
  const Network network = compile(net.graph, backends);
  check_agreement(network, compile(net.graph, {reference_backend()}, {.optimize = false}));
  return steps_of(network);
}

Builder of_either_type() { return {GENERATE(DataType::float32, DataType::int8)}; }

TEST_CASE("dead layers are dropped, and constants folded") {
  Builder net;
  const Value x = net.input(image);
  net.conv(net.depthwise(x), 3);
  const Value folded = net.graph.add(ExpParams{}, net.graph.add(ReshapeParams{{8}}, net.constant({2, 4})));
  CHECK(optimized(net, net.graph.add(MulParams{}, x, folded)) == Names{"Mul"});
}

TEST_CASE("a constant far larger than its recipe is computed in each run") {
  Builder net;
  CHECK(optimized(net, net.graph.add(FillParams{.shape = {1 << 17}, .value = 2})) == Names{"Fill"});
}

TEST_CASE("fp16 and int8 weights are folded, with no backend for the conversion") {
  Builder net;
  const TensorInfo stored = net.random.info(GENERATE(DataType::float16, DataType::int8), {4, 1, 1, 8});
  const Value weights = net.graph.add(DequantizeParams{}, net.graph.constant(net.random.tensor(stored)));
  CHECK(optimized(net, net.graph.add(Conv2dParams{}, net.input(image), weights), {fusing_backend()}) ==
        Names{"Conv2d"});
}

TEST_CASE("batch normalisation is folded into a convolution") {
  Builder net;
  const Value x = net.input(image);
  SECTION("and so is the activation after it") {
    CHECK(optimized(net, net.graph.add(relu, net.normalize(net.conv(x, 5, 3)))) == Names{"Conv2d"});
  }
  SECTION("that is depthwise") {
    CHECK(optimized(net, net.normalize(net.depthwise(x))) == Names{"DepthwiseConv2d"});
  }
  SECTION("in NCHW") {
    const Value convolved = net.weighted(Conv2dParams{.layout = Layout::nchw}, x, {5, 3, 3, 9}, 5);
    CHECK(optimized(net, net.normalize(convolved, {.axis = 1})) == Names{"Conv2d"});
  }
  SECTION("but not along another axis") {
    CHECK(optimized(net, net.normalize(net.conv(x, 9), {.axis = 1})).size() == 2);
  }
  SECTION("nor through an activation") {
    CHECK(optimized(net, net.normalize(net.conv(x, 5, 1, {.activation = Clamp::relu()}))).size() == 2);
  }
}

TEST_CASE("only zeros around an image are folded into a convolution") {
  Builder net = of_either_type();
  const Margins border{{0, 1, 0, 0}, {0, 2, 4, 0}};
  const auto padded = [&](const PadParams& params) { return net.graph.add(params, net.input(image)); };
  SECTION("zeros") {
    CHECK(optimized(net, net.conv(padded({border}), 4, 3, {.strides = {2, 2}})) == Names{"Conv2d"});
  }
  SECTION("ones") { CHECK(optimized(net, net.conv(padded({.pads = border, .value = 1}), 4, 3)).size() == 2); }
  SECTION("a mirror") {
    CHECK(optimized(net, net.conv(padded({border, PadMode::reflect}), 4, 3)).size() == 2);
  }
  SECTION("channels") {
    CHECK(optimized(net, net.conv(padded({{.after = {0, 0, 0, 1}}}), 4, 3)).size() == 2);
  }
  SECTION("before a max pool") {
    CHECK(optimized(net, net.graph.add(Pooling2dParams{.kernel = {2, 2}}, padded({border}))) ==
          Names{"Pad", "Pooling2d"});
  }
}

TEST_CASE("a ReLU is fused where that is exact") {
  Builder net = of_either_type();
  const Value x = net.input(image);
  const Value sum = net.compute(AddParams{Clamp::relu1()}, x, net.input(image));
  SECTION("behind another") { CHECK(optimized(net, net.graph.add(relu, sum)) == Names{"Add"}); }
  SECTION("not if it requantises") {
    CHECK(optimized(net, net.compute(relu, sum)).size() == (net.type == DataType::int8 ? 2 : 1));
  }
  SECTION("not if the sum has another reader") {
    net.output(sum);
    CHECK(optimized(net, net.graph.add(relu, sum)) == Names{"Add", "Activation"});
  }
}

TEST_CASE("blocks are fused only for the backend that has their layers") {
  Builder net = of_either_type();
  const Value x = net.input(image);
  const Value block = net.conv(net.depthwise(net.graph.add(relu, net.conv(x, 24))), 8);
  const Value result = net.graph.add(relu, net.compute(AddParams{}, x, block));
  SECTION("all in one") { CHECK(optimized(net, result, {fusing_backend()}) == Names{"Bottleneck"}); }
  SECTION("on the whole CPU backend") {
    CHECK(optimized(net, result, {cpu_backend()}) == Names{"Bottleneck"});
  }
  SECTION("a residual alone") {
    CHECK(optimized(net, result, {std::make_shared<Choosy>(fusing_backend(), refusing("Bottleneck"))}) ==
          Names{"Conv2d", "DepthwiseConv2d", "ResidualConv2d"});
  }
  SECTION("not for a later backend") {
    CHECK(optimized(net, result, {reference_backend(), fusing_backend()}) ==
          Names{"Conv2d", "DepthwiseConv2d", "Conv2d", "Add"});
  }
}

TEST_CASE("an Add that broadcasts is not fused") {
  Builder net;
  const Value sum = net.compute(AddParams{}, net.conv(net.input(image), 8), net.input({8}));
  CHECK(optimized(net, sum, {fusing_backend()}) == Names{"Conv2d", "Add"});
}

TEST_CASE("one positive factor is absorbed into a float softmax") {
  const auto steps = [](DataType type, const Shape& factors, float low) {
    Builder net{type};
    const Value scaled = net.compute(MulParams{}, net.constant(factors, low, low + 0.5F), net.input({3, 5}));
    return optimized(net, net.compute(SoftmaxParams{.beta = 2}, scaled));
  };
  CHECK(steps(DataType::float32, {1}, 0.25F) == Names{"Softmax"});
  CHECK(steps(DataType::float32, {5}, 0.25F) == Names{"Mul", "Softmax"});
  CHECK(steps(DataType::float32, {1, 1, 1}, 0.25F) == Names{"Mul", "Softmax"});
  CHECK(steps(DataType::float32, {1}, -1) == Names{"Mul", "Softmax"});
  CHECK(steps(DataType::int8, {1}, 0.25F) == Names{"Mul", "Softmax"});
}

TEST_CASE("permutations cancel or join") {
  Builder net;
  const Value moved = net.graph.add(TransposeParams{{0, 3, 1, 2}}, net.graph.add(relu, net.input(image)));
  SECTION("inverse") {
    CHECK(optimized(net, net.graph.add(PermuteParams{{0, 3, 1, 2}}, moved)) == Names{"Activation"});
  }
  SECTION("other") {
    CHECK(optimized(net, net.graph.add(TransposeParams{}, moved)) == Names{"Activation", "Transpose"});
  }
}

TEST_CASE("conversions cancel when nothing is lost") {
  const auto there_and_back = [](const TensorInfo& from, const Operation& there, const OutputType& via,
                                 const Operation& back) {
    Builder net;
    const Value x = net.graph.add(relu, net.graph.input("x", from));
    const Value middle = net.graph.add({"", via.type, via.quantization}, there, x);
    return optimized(net, net.graph.add({"", from.type, from.quantization}, back, middle)).size() - 1;
  };
  const TensorInfo bytes{DataType::int8, {300}, {0.1F, -3}};
  CHECK(there_and_back(bytes, DequantizeParams{}, {}, QuantizeParams{}) == 0);
  CHECK(there_and_back(bytes, QuantizeParams{}, {DataType::uint8, {0.1F, 125}}, QuantizeParams{}) == 0);
  CHECK(there_and_back(bytes, QuantizeParams{}, {DataType::uint8, {0.1F, 200}}, QuantizeParams{}) == 2);
  CHECK(there_and_back({DataType::float16, {9}}, ConvertFp16ToFp32Params{}, {}, ConvertFp32ToFp16Params{}) ==
        0);
  CHECK(there_and_back({DataType::float32, {9}}, ConvertFp32ToFp16Params{}, {}, ConvertFp16ToFp32Params{}) ==
        2);
  CHECK(there_and_back({DataType::float32, {9}}, QuantizeParams{}, {DataType::int8, {0.1F}},
                       DequantizeParams{}) == 2);
}

TEST_CASE("space-to-batch around a convolution becomes dilation") {
  Builder net = of_either_type();
  const Value batched = net.graph.add(SpaceToBatchNdParams{{2, 3}, {{2, 3}, {3, 4}}}, net.input(image));
  const Value result =
      net.graph.add(BatchToSpaceNdParams{{2, 3}, {.after = {1, 1}}}, net.depthwise(batched, {}));
  CHECK(optimized(net, result) == Names{"DepthwiseConv2d"});
}

TEST_CASE("reshapes, concatenations and splits copy nothing where their pieces are unbroken") {
  Builder net;
  const Value x = net.input({1, 4, 4, 8});
  const auto flat = [&] { return net.graph.add(ReshapeParams{{1, -1, 2}}, net.conv(x, 4)); };
  SECTION("along an outer axis") {
    CHECK(optimized(net, net.graph.add(ConcatParams{1}, flat(), flat())) == Names{"Conv2d", "Conv2d"});
  }
  SECTION("along an inner axis") {
    CHECK(optimized(net, net.graph.add(ConcatParams{2}, flat(), flat())).back() == "Concat");
  }
  SECTION("of one tensor twice") {
    const Value twice = flat();
    CHECK(optimized(net, net.graph.add(ConcatParams{1}, twice, twice)).back() == "Concat");
  }
  SECTION("of an input") {
    const std::vector<Value> halves = net.graph.add_layer(SplitterParams{.axis = 1, .parts = 2}, {x});
    CHECK(optimized(net, net.graph.add(SubParams{}, halves[0], halves[1])) == Names{"Sub"});
  }
}

TEST_CASE("an fp32 network runs in fp16 on request") {
  Builder net;
  const Value x = net.input(image);
  net.output(net.graph.add(MulParams{}, net.graph.add(AddParams{}, net.depthwise(x), x), net.constant({8})));
  const Network halved = compile(net.graph, {reference_backend()}, {.fp16 = true});
  CHECK(steps_of(halved) == Names{"ConvertFp32ToFp16", "DepthwiseConv2d", "Add", "Mul", "ConvertFp16ToFp32"});
  check_agreement(halved, compile(net.graph, {reference_backend()}), 3e-3);
}

TEST_CASE("observers see what the optimiser does") {
  Builder net;
  net.output(
      net.graph.add({"relu"}, relu, net.graph.add({"sum"}, AddParams{}, net.input({4}), net.input({4}))));
  Names events;
  net.graph.subscribe([&](const GraphEvent& event) {
    events.push_back(detail::text(event.kind == GraphEvent::Kind::added ? '+' : '-', event.layer.name, ' ',
                                  event.layer.type_name()));
  });
  compile(net.graph, {reference_backend()});
  CHECK(events == Names{"-relu Activation", "+relu Add", "-sum Add"});
}

TEST_CASE("optimising a random graph keeps its results, in an arena near the least") {
  const BackendPointer cpu = cpu_backend();
  for (int seed = 0; seed < effort(600); ++seed) {
    INFO("seed " << seed);
    const Graph graph = RandomGraph::make(seed, 4 + seed % 20);
    const Network network = compile(graph, {cpu});
    check_agreement(network, compile(graph, {cpu}, {.optimize = false}));
    CHECK(static_cast<double>(network.arena_bytes()) <= 1.15 * static_cast<double>(network.live_bytes()));
  }
}

/// The outputs at these shapes, or none if they are refused.
std::vector<AnyTensor> run_resized(Execution& execution, const std::vector<Shape>& shapes) {
  Random random(1);
  std::vector<AnyTensor> inputs;
  for (const Shape& shape : shapes) {
    const TensorInfo& port = execution.inputs()[inputs.size()].info;
    inputs.push_back(random.tensor({port.type, shape, port.quantization}));
    execution.bind_input(inputs.size() - 1, inputs.back());
  }
  try {
    execution.run();
  } catch (const GraphValidationError& error) {
    UNSCOPED_INFO(error.what());
    return {};
  }
  std::vector<AnyTensor> outputs;
  while (outputs.size() < execution.outputs().size()) outputs.emplace_back(execution.output(outputs.size()));
  return outputs;
}

/// Gives two networks the same new shapes in turn, and returns how many they accepted.
int check_resizes(const Network& got, const Network& wanted, int seed) {
  Random random(seed);
  std::array executions{Execution(got), Execution(wanted)};
  int accepted = 0;
  for (int turn = 0; turn < 6; ++turn) {
    std::vector<Shape> shapes;
    for (const Port& port : got.inputs()) shapes.push_back(port.info.shape);
    // One input alone changes, so that operands come to broadcast, or all do.
    const int axis = random.pick({0, 0, 1, 2});
    const std::int64_t extent =
        random.pick<std::int64_t>({0, 1, 1, 3, shapes[0][axis] + 1, shapes[0][axis] + 4});
    const int chosen = random.integer(-2, static_cast<int>(shapes.size()) - 1);
    for (int input = 0; input < std::ssize(shapes); ++input) {
      if (chosen < 0 || chosen == input) shapes[input][axis] = extent;
    }
    INFO("turn " << turn << " at " << detail::text(shapes));
    const std::vector<AnyTensor> theirs = run_resized(executions[1], shapes);
    const std::vector<AnyTensor> ours = run_resized(executions[0], shapes);
    REQUIRE(ours.size() == theirs.size());
    check_agreement(ours, theirs);
    accepted += ours.empty() ? 0 : 1;
  }
  return accepted;
}

TEST_CASE("optimising a random graph changes neither the shapes that it accepts nor its results at those") {
  const BackendPointer cpu = cpu_backend();
  int accepted = 0;
  for (int seed = 0; seed < effort(400); ++seed) {
    INFO("seed " << seed);
    const Graph graph = RandomGraph::make(seed, 2 + seed % 10);
    accepted += check_resizes(compile(graph, {cpu}), compile(graph, {cpu}, {.optimize = false}), seed);
  }
  CHECK(accepted > effort(400) * 2);
}

TEST_CASE("a fused Add broadcasts either operand once the shapes change") {
  Builder net = of_either_type();
  const Value x = net.input({1, 4, 4, 8});
  const Value residual = net.input({1, 4, 4, 8});
  const bool is_block = GENERATE(false, true);
  net.output(net.compute(AddParams{Clamp::relu6()}, net.conv(is_block ? net.depthwise(x) : x, 8), residual));
  Backends backends{fusing_backend(), cpu_backend()};
#if WEFT_TEST_OPENCL
  backends.push_back(backend(gpu()));
#endif
  Execution plain(compile(net.graph, {reference_backend()}, {.optimize = false}));
  for (const BackendPointer& each : backends) {
    const Network network = compile(net.graph, {each});
    CHECK_THAT(detail::text(steps_of(network)), mentions(is_block ? "Bottleneck" : "ResidualConv2d"));
    Execution fused(network);
    for (const std::vector<Shape>& shapes : std::vector<std::vector<Shape>>{
             {{2, 4, 4, 8}, {1, 4, 4, 8}}, {{1, 1, 4, 8}, {3, 4, 4, 8}}, {{2, 4, 4, 8}, {2, 4, 4, 8}}}) {
      const std::vector<AnyTensor> results = run_resized(fused, shapes);
      REQUIRE(results.size() == 1);
      check_agreement(results, run_resized(plain, shapes));
    }
  }
}

/// Refuses about a third of the layers.
BackendPointer moody(const BackendPointer& inner, int seed,
                     const std::shared_ptr<const Device>& device = nullptr) {
  const auto refuses = [seed](const LayerSignature& layer) {
    return Random(std::hash<std::string>{}(layer.name) + seed).integer(0, 2) == 0;
  };
  return std::make_shared<Choosy>(inner, refuses, device);
}

TEST_CASE("a random graph gives the same results over two devices and the host") {
  const BackendPointer cpu = cpu_backend();
  for (int seed = 0; seed < effort(150); ++seed) {
    INFO("seed " << seed);
    const Graph graph = RandomGraph::make(seed);
    const Backends backends{moody(cpu, 1, std::make_shared<PretendDevice>()),
                            moody(cpu, 2, std::make_shared<PretendDevice>()), cpu};
    const std::array networks{compile(graph, backends), compile(graph, {cpu})};
    check_agreement(networks[0], networks[1]);
    check_resizes(networks[0], networks[1], seed);
  }
}

#if WEFT_TEST_OPENCL
TEST_CASE("elementwise layers on OpenCL become one launch, with the same results") {
  Builder net{GENERATE(DataType::float32, DataType::float16)};
  Graph& graph = net.graph;
  const Value x = net.input({2, 5, 7});
  const Value gate = graph.add(ActivationParams{ActivationKind::sigmoid}, x);
  Value flow = graph.add(MulParams{Clamp{-0.1F, 0.5F}}, x, gate);
  flow = graph.add(SubParams{}, net.constant({7}), flow);
  flow = graph.add(ActivationParams{.kind = ActivationKind::leaky_relu, .alpha = 0.3F}, flow);
  flow = graph.add(SinParams{}, graph.add(DivParams{}, flow, net.constant({5, 1}, 1, 2)));
  Names expected{"MapChain"};
  SECTION("a fourth input starts another chain") {
    flow = graph.add(AbsParams{}, graph.add(AddParams{}, flow, net.constant({2, 1, 1})));
    expected = {"MapChain", "MapChain"};
  }
  SECTION("a result that others read is kept") {
    net.output(gate);
    expected = {"Activation", "MapChain", "MapChain"};
  }
  SECTION("a comparison is not a link") {
    flow = graph.add(ComparisonParams{ComparisonKind::less}, flow, x);
    expected = {"MapChain", "Comparison"};
  }
  net.output(flow);
  const BackendPointer opencl = backend(gpu());
  const Network network = compile(graph, {opencl});
  Names steps = steps_of(network);
  std::erase(steps, "Copy");
  CHECK(steps == expected);
  check_agreement(network, compile(graph, {opencl}, {.optimize = false}), 0);
}

TEST_CASE("a random graph gives the CPU's results on OpenCL with layers refused") {
  const BackendPointer cpu = cpu_backend();
  const BackendPointer opencl = backend(gpu());
  int on_fallback = 0;
  for (int seed = 0; seed < std::max(effort(24), 3); ++seed) {
    INFO("seed " << seed);
    const Graph graph = RandomGraph::make(seed);
    const Network network = compile(graph, {moody(opencl, seed), cpu});
    check_agreement(network, compile(graph, {cpu}));
    on_fallback += network.layers_on_fallback();
  }
  CHECK(on_fallback > 0);
}

TEST_CASE("a random graph gives the CPU's results on a GPU's kernels, at any shapes", "[.]") {
  const DeviceKind kind(true);
  for (int seed = 0; seed < 60; ++seed) {
    INFO("seed " << seed);
    const Graph graph = RandomGraph::make(seed);
    const std::array networks{compile(graph, {backend(gpu())}), compile(graph, {cpu_backend()})};
    check_agreement(networks[0], networks[1]);
    check_resizes(networks[0], networks[1], seed);
  }
}
#endif

}  // namespace
}  // namespace weft::test::passes_test
