#include <future>
#include <numeric>
#include <stdexcept>

#include "graph/random_graph.hpp"
#include "support/allocations.hpp"
#include "support/backends.hpp"
#include "support/effort.hpp"
#include "weft/graph/backends/cpu.hpp"
#include "weft/graph/backends/reference.hpp"
#include "weft/io/dot.hpp"

#if WEFT_TEST_OPENCL
#include "weft/graph/backends/opencl.hpp"
#endif

namespace weft::test::execution_test {
namespace {

/// Each test that calls this runs on the host and on a device.
BackendPointer each_backend() {
  const std::string_view name = GENERATE("cpu", "pretend", "opencl");
  if (name == "cpu") return cpu_backend();
#if WEFT_TEST_OPENCL
  if (name == "opencl") return backend(gpu());
#endif
  return std::make_shared<Choosy>(reference_backend(), refusing(""), std::make_shared<PretendDevice>());
}

Tensor<float> rows(const Floats& values) { return Tensor<float>::from({values.size() / 2, 2}, values); }

/// y = (x + x) with its columns exchanged, for x of [N, 2].
Graph swap_and_double() {
  Graph graph;
  const Value x = graph.input<float>("x", {1, 2});
  const Value exchange = graph.constant(rows({0, 1, 1, 0}));
  graph.output(
      "y", graph.add({"swap"}, FullyConnectedParams{}, graph.add({"double"}, AddParams{}, x, x), exchange));
  return graph;
}

Floats run(Execution& execution, const Floats& values) {
  const Tensor<float> x = rows(values);
  execution.bind_input(0, x);
  execution.run();
  return floats(execution.output(0));
}

TEST_CASE("ports are bound by name or by position, to any memory") {
  Execution execution(compile(swap_and_double(), {each_backend()}));
  Tensor<float> x = rows({1, 2, 3, 4});
  Tensor<float> y({2, 2});
  execution.bind_input("x", x);
  SECTION("the user's") {
    execution.bind_output(0, y);
    execution.run();
    CHECK(execution.output<float>("y").data() == y.data());
    CHECK(floats(x) == Floats{1, 2, 3, 4});
    x(0, 0) = 5;
    execution.run();
    CHECK(floats(y) == Floats{4, 10, 8, 6});
    execution.bind_output(0, AnyView{});
    CHECK(run(execution, {1, 0}) == Floats{0, 2});
    CHECK(floats(y) == Floats{4, 10, 8, 6});
  }
  SECTION("the execution's") {
    const TensorView<float> own = execution.input<float>("x");
    std::fill_n(own.data(), own.size(), 3.0F);
    execution.run_async().get();
    CHECK(floats(execution.output(0)) == Floats{6, 6, 6, 6});
  }
  SECTION("with strides") {
    Floats from{1, 2, -1, 3, 4};
    Floats to(6, -1);
    execution.bind_input(0, TensorView<float>(from.data(), {2, 2}).with_strides({3, 1}));
    execution.bind_output(0, TensorView<float>(to.data(), {2, 2}).with_strides({4, 1}));
    execution.run();
    CHECK(to == Floats{4, 2, -1, -1, 8, 6});
  }
}

TEST_CASE("an output may be fed back as an input") {
  Graph graph;
  const Value x = graph.input<float>("x", {2, 2});
  graph.output("y", graph.add(TransposeParams{}, x));
  Execution execution(compile(graph, {each_backend()}));
  Tensor<float> state = rows({1, 2, 3, 4});
  if (GENERATE(false, true)) execution.bind_output("y", state);
  execution.bind_input("x", state);
  execution.run();
  for (int turn = 0; turn < 2; ++turn) {
    execution.bind_input("x", execution.output("y"));
    execution.run();
  }
  CHECK(floats(execution.output("y")) == Floats{1, 3, 2, 4});
}

TEST_CASE("an output that is fed back survives the new plan that it causes") {
  Graph graph;
  const Value x = graph.input<float>("x", {1, 2});
  graph.output("y", graph.add(ConcatParams{}, x, x));
  Execution execution(compile(graph, {each_backend()}));
  run(execution, {3, 3});
  for (int turn = 0; turn < 8; ++turn) {
    execution.bind_input("x", execution.output("y"));
    execution.run();
  }
  CHECK(floats(execution.output("y")) == Floats(1024, 3));
}

TEST_CASE("outputs may repeat, or be inputs or constants") {
  Graph graph;
  const Value x = graph.input<float>("x", {1, 2});
  const Value negated = graph.add(NegParams{}, x);
  graph.input<float>("unused", {0});
  for (const Value value : {negated, negated, x, graph.constant(rows({7, 8}))}) graph.output("", value);
  Execution execution(compile(graph, {each_backend()}));
  execution.input("unused");
  Tensor<float> first({1, 2});
  execution.bind_output(0, first);
  CHECK(run(execution, {1, 2}) == Floats{-1, -2});
  first(0, 0) = 0;
  CHECK(floats(execution.output(1)) == Floats{-1, -2});
  CHECK(floats(execution.output(2)) == Floats{1, 2});
  CHECK(floats(execution.output(3)) == Floats{7, 8});
}

TEST_CASE("a new shape plans again, and packs nothing") {
  const auto counting = std::make_shared<Choosy>(each_backend(), refusing(""));
  Execution execution(compile(swap_and_double(), {counting}));
  CHECK(run(execution, {1, 2}) == Floats{4, 2});
  CHECK(run(execution, Floats(400, 1)) == Floats(400, 2));
  CHECK(run(execution, {}).empty());
  execution.resize_input("x", {3, 2});
  CHECK(execution.outputs()[0].info.shape == Shape{3, 2});
  CHECK_THROWS_WITH(execution.run(), mentions(R"(the input "x" is not bound)"));
  CHECK(run(execution, {1, 2, 3, 4}) == Floats{4, 2, 8, 6});
  CHECK(counting->kernels_made == 2);
}

TEST_CASE("a failed call leaves the execution usable") {
  Execution execution(compile(swap_and_double(), {cpu_backend()}));
  const Tensor<std::int8_t> bytes({1, 2});
  Tensor<float> odd({1, 3});
  CHECK_THROWS_WITH(execution.output("y"), mentions("expected a run first"));
  CHECK_THROWS_WITH(execution.bind_input("z", odd), mentions(R"(no input named "z", expected one of [x])"));
  CHECK_THROWS_WITH(execution.bind_input(1, odd), mentions("no input 1"));
  CHECK_THROWS_WITH(execution.bind_input(0, bytes), mentions("has the type int8, expected float32"));
  CHECK_THROWS_WITH(execution.bind_input(0, TensorView<float>(nullptr, {1, 2})), mentions("null pointer"));
  execution.bind_input(0, odd);
  CHECK_THROWS_WITH(execution.run(), mentions(R"(layer "swap")"));

  execution.bind_output(0, odd);
  CHECK_THROWS_WITH(run(execution, {1, 2}), mentions("has the shape [1, 3], expected [1, 2]"));
  execution.bind_output(0, AnyView{});
  execution.set_debug_callback(
      [](const Layer&, int, const AnyConstView&) { throw std::logic_error("stop"); });
  CHECK_THROWS_AS(run(execution, {1, 2}), std::logic_error);
  execution.set_debug_callback({});

  const Limits usual = std::exchange(limits(), {.arena_bytes = 100});
  CHECK_THROWS_AS(run(execution, Floats(400)), ResourceError);
  CHECK_THROWS_WITH(compile(RandomGraph::make(0), {cpu_backend()}), mentions("past the arena limit of 100"));
  limits() = usual;
  CHECK(run(execution, {1, 2}) == Floats{4, 2});
  CHECK_THROWS_WITH(execution.output<half>(0), mentions("holds float32"));
}

TEST_CASE("variables last from run to run, and follow the batch") {
  Graph graph;
  const Value x = graph.input<float>("x", {1, 2});
  const Value total = graph.variable("total", graph.info(x), {x});
  graph.assign(total, graph.add(AddParams{}, total, x));
  graph.output("before", total);
  const Network network = compile(graph, {each_backend()});
  Execution execution(network);
  CHECK(run(execution, {1, 2}) == Floats{0, 0});
  CHECK(run(execution, {1, 2}) == Floats{1, 2});
  const AnyTensor saved = execution.state("total");
  execution.reset_state();
  CHECK(run(execution, {1, 2}) == Floats{0, 0});

  Execution other(network);
  other.set_state("total", saved);
  CHECK(run(other, {0, 0}) == Floats{2, 4});
  CHECK(run(execution, {1, 2, 3, 4}) == Floats{0, 0, 0, 0});
  CHECK(run(execution, {1, 2, 3, 4}) == Floats{1, 2, 3, 4});
  CHECK_THROWS_WITH(execution.set_state(0, saved), mentions("expected [2, 2]"));
}

TEST_CASE("variables start at their zero point, and are all read before any is assigned") {
  Graph graph;
  const TensorInfo info{DataType::int8, {1}, {0.5F, -7}};
  const Value a = graph.variable("a", info);
  const Value b = graph.variable("b", info);
  graph.assign(a, b);
  graph.assign(b, graph.add(ReshapeParams{{1}}, a));
  Execution execution(compile(graph, {each_backend()}));
  execution.set_state("a", Tensor<std::int8_t>::from({1}, {9}));
  execution.run();
  CHECK(execution.state("a").as<std::int8_t>()(0) == -7);
  CHECK(execution.state("b").as<std::int8_t>()(0) == 9);
}

TEST_CASE("the debug callback and the profile see each layer") {
  Execution execution(compile(swap_and_double(), {each_backend()}));
  std::map<std::string, Floats> seen;
  execution.set_debug_callback(
      [&](const Layer& layer, int, const AnyConstView& value) { seen[layer.name] = floats(value); });
  run(execution, {1, 2});
  CHECK(seen == std::map<std::string, Floats>{{"double", {2, 4}}, {"swap", {4, 2}}});

  std::fill_n(execution.input<float>(0).data(), 2, 1.0F);
  const std::vector<LayerProfile> layers = execution.profile();
  REQUIRE(layers.size() == 2);
  CHECK(layers[1].op == "FullyConnected");
  CHECK(layers[1].shapes == "[1, 2] -> [1, 2]");
  CHECK(layers[1].macs == 4);
  CHECK(layers[1].milliseconds > 0);
}

TEST_CASE("a gather's traffic is that of the rows it picks, whatever the size of the table") {
  Graph graph;
  const Value table = graph.constant(Tensor<float>({1000, 8}));
  graph.output("rows", graph.add(GatherParams{}, table, graph.input<std::int32_t>("ids", {3})));
  CHECK(compile(graph, {backend(Cpu())}).layers().at(0).bytes == 3 * (4 + 2 * 8 * 4));
}

TEST_CASE("a layer makes a tensor from a frame, through a map that keeps its precision") {
  Graph graph;
  const Value frame = graph.constant(Tensor<std::uint8_t>::from({1, 2, 3}, {0, 0, 0, 100, 200, 40}));
  const Value tensor = graph.add(ImageToTensorParams{}, frame, graph.input<float>("to_frame", {2, 3}));
  graph.output("y", graph.add(NegParams{}, tensor));
  const auto backend = each_backend();
  const auto map = Tensor<float>::from({2, 3}, {8192, 0, -4095.25F, 0, 1, 0});
  for (const bool fp16 : {false, true}) {
    Execution execution(compile(graph, {backend}, {.fp16 = fp16}));
    execution.bind_input(0, map);
    execution.run();
    CHECK(floats(execution.output(0)) == Floats{-25, -50, -10});
  }
}

TEST_CASE("tensors are copied only at the borders between devices") {
  Graph graph;
  Value flow = graph.input<float>("x", {1, 2});
  for (const Operation& operation :
       std::vector<Operation>{ReshapeParams{{2}}, AbsParams{}, SqrtParams{}, NegParams{},
                              ReshapeParams{{1, 2}}, NegParams{}, AbsParams{}, FloorParams{}}) {
    flow = graph.add(operation, flow);
  }
  graph.output("y", flow);
  const auto device = std::make_shared<PretendDevice>();
  const auto choosy = std::make_shared<Choosy>(reference_backend(), refusing("Neg"), device);
  const Network network = compile(graph, {choosy, cpu_backend()});
  CHECK(steps_of(network) == Names{"Abs", "Sqrt", "Copy", "Neg", "Neg", "Copy", "Abs", "Floor"});
  CHECK(network.layers_on_fallback() == 2);
  Execution execution(network);
  CHECK(run(execution, {-4, 10}) == Floats{2, 3});
  CHECK(device->uploads + device->downloads == 4);

  CHECK_THAT(to_dot(network), mentions(R"(bgcolor="#a6cee3"><b>Abs</b> on choosy)"));
  CHECK_THAT(to_dot(network), mentions(R"(bgcolor="#fdbf6f"><b>Neg</b> on cpu)"));
  CHECK_FALSE(device_specs(network.backends())[0].host_memory);
  CHECK_THROWS_WITH(compile(graph, {choosy}),
                    mentions("no backend supports 2 layers:\n  layer \"Neg_4\" (Neg); choosy: not today"));
  CHECK(steps_of(
            compile(graph, {std::make_shared<Choosy>(reference_backend(), refusing("Neg")), cpu_backend()}))
            .size() == 6);
}

/// A whole backend from outside the library: it negates floats, and multiplies them by an option.
class Negator final : public Backend {
  struct Kernel final : LayerKernel {
    float gain = 1;
    AnyView from;
    AnyView to;

    std::unique_ptr<LayerKernel> clone() const override { return std::make_unique<Kernel>(*this); }
    void bind(std::span<const TensorHandle> inputs, std::span<const TensorHandle> outputs,
              std::byte*) override {
      from = inputs[0].host_view();
      to = outputs[0].host_view();
    }
    void run() override {
      for (std::size_t at = 0; at < to.size(); ++at)
        to.as<float>().data()[at] = -gain * from.as<float>().data()[at];
    }
  };

  std::string_view name() const override { return "negator"; }
  Support supports(const LayerSignature& layer) const override {
    return {layer.operation.get_if<NegParams>() && layer.type() == DataType::float32, "only Neg on floats"};
  }
  std::unique_ptr<LayerKernel> make_kernel(const LayerSignature&, std::span<const AnyConstView>,
                                           const CompileOptions& options) const override {
    auto kernel = std::make_unique<Kernel>();
    kernel->gain = std::stof(options.backend_options.at("gain"));
    return kernel;
  }
};

TEST_CASE("users add backends and layers of their own") {
  const CustomParams dot_product{.name = "dot",
                                 .run =
                                     [](std::span<const AnyConstView> inputs, const AnyView& output) {
                                       const Floats left = floats(inputs[0]);
                                       output.as<float>()(0) = std::inner_product(
                                           left.begin(), left.end(), inputs[1].as<float>().data(), 0.0F);
                                     },
                                 .output_shape = [](std::span<const TensorInfo>) { return Shape{1}; }};
  Graph graph;
  const Value x = graph.input<float>("x", {1, 2});
  graph.output("y", graph.add(AbsParams{}, graph.add(dot_product, x, graph.add(NegParams{}, x))));
  Execution execution(compile(graph, {std::make_shared<Negator>(), each_backend(), cpu_backend()},
                              {.backend_options = {{"gain", "10"}}}));
  CHECK(run(execution, {3, 4}) == Floats{250});
}

TEST_CASE("a registry holds only what was added") {
  const auto only_add = backend(Reference{}, Registry<Reference>().add<AddParams, float>());
  CHECK_THROWS_WITH(compile(swap_and_double(), {only_add}),
                    mentions("FullyConnected on float32 is not registered"));
}

TEST_CASE("a network keeps none of its constants") {
  Graph graph;
  auto owner = std::make_shared<Floats>(Floats{1, 2, 3, 4});
  const std::weak_ptr<Floats> watcher = owner;
  const Value x = graph.input<float>("x", {1, 2});
  const Value both = graph.constant(TensorView<float>(owner->data(), {2, 2}), owner);
  const Value product = graph.add(FullyConnectedParams{}, x, both);
  graph.output("y", graph.add(AddParams{}, product, both));
  owner.reset();

  const Network network = compile(std::move(graph), {each_backend()});
  CHECK(watcher.expired());
  Execution execution(network);
  CHECK(run(execution, {1, 1}) == Floats{4, 9, 6, 11});
  CHECK_THROWS_WITH(compile(network.graph(), {cpu_backend()}), mentions("has no data"));
}

TEST_CASE("weights that are computed are packed in each run") {
  Graph graph;
  const Value x = graph.input<float>("x", {1, 2});
  const Value weights = graph.add(NegParams{}, graph.input<float>("w", {2, 2}));
  graph.output(
      "y", graph.add(FullyConnectedParams{}, x, weights, graph.constant(Tensor<float>::from({2}, {10, 20}))));
  Execution execution(compile(graph, {each_backend()}));
  const auto ones = Tensor<float>::from({1, 2}, {1, 1});
  execution.bind_input("x", ones);
  for (const float first : {1.0F, 5.0F}) {
    const auto given = Tensor<float>::from({2, 2}, {first, 2, 3, 4});
    execution.bind_input("w", given);
    execution.run();
    CHECK(floats(execution.output("y")) == Floats{8 - first, 13});
  }
}

TEST_CASE("ten thousand ports are bound by name, with some outputs over their inputs") {
  constexpr int ports = 10'000;
  Graph graph;
  for (int port = 0; port < ports; ++port)
    graph.output(detail::text('y', port),
                 graph.add(NegParams{}, graph.input<float>(detail::text('x', port), {1})));
  Execution execution(compile(graph, {cpu_backend()}));
  Floats values(ports + 1, 1);
  for (int port = 0; port < ports; ++port) {
    execution.bind_input(detail::text('x', port), TensorView<float>(&values[port], {1}));
    execution.bind_output(detail::text('y', port), TensorView<float>(&values[port + 1], {1}));
  }
  execution.run();
  CHECK(std::count(values.begin(), values.end(), -1.0F) == ports);
}

TEST_CASE("the arena comes from the user's allocator, which may run dry") {
  const auto allocator = std::make_shared<CountingAllocator>();
  allocator->ration = 1 << 20;
  {
    const Network network = compile(swap_and_double(), {backend(Cpu({.allocator = allocator}))});
    const std::size_t weights = allocator->held;
    Execution execution(network);
    CHECK(allocator->held >= weights + execution.arena_bytes());
    CHECK_THROWS_AS(run(execution, Floats(1 << 20)), ResourceError);
    CHECK(run(execution, {1, 2}) == Floats{4, 2});
  }
  CHECK(allocator->held == 0);
}

TEST_CASE("after the first run, a run on the CPU allocates nothing") {
  const BackendPointer cpu = backend(Cpu({.threads = GENERATE(1, 2)}));
  for (int seed = 0; seed < 60; ++seed) {
    INFO("seed " << seed);
    Execution execution(compile(RandomGraph::make(seed), {cpu}));
    const AnyTensor first(execution.inputs()[0].info);
    const AnyTensor second = first;
    const auto run_on = [&](const AnyTensor& input) {
      for (const Port& port : execution.inputs())
        execution.bind_input(port.name, AnyConstView(input.data(), port.info));
      execution.run();
      execution.output(0);
    };
    run_on(first);
    CHECK(count_allocations([&] { run_on(first), run_on(second); }) == 0);
  }
}

TEST_CASE("threads run one network at once") {
  const Network network = compile(swap_and_double(), {each_backend()});
  const int runs = network.backends()[0]->device() ? 50 : effort(1000);
  std::vector<std::future<int>> faults;
  for (int thread = 0; thread < 8; ++thread) {
    faults.push_back(std::async(std::launch::async, [&, mine = static_cast<float>(thread)] {
      Execution execution(network);
      int wrong = 0;
      for (int turn = 0; turn < runs; ++turn)
        wrong += run(execution, {mine, 1}) == Floats{2, 2 * mine} ? 0 : 1;
      return wrong;
    }));
  }
  for (std::future<int>& wrong : faults) CHECK(wrong.get() == 0);
}

TEST_CASE("graphs of ten thousand layers run, deep or wide") {
  const int layers = effort(10'000);
  const bool deep = GENERATE(true, false);
  Graph graph;
  const Value one = graph.constant(rows({1, 1}));
  std::vector<Value> sums{graph.input<float>("x", {1, 2})};
  for (int layer = 0; layer < layers; ++layer)
    sums.push_back(graph.add(AddParams{}, deep ? sums.back() : sums[0], one));
  graph.output("y", deep ? sums.back() : graph.add_layer(ConcatParams{1}, sums)[0]);
  const Network network = compile(graph, {cpu_backend()}, {.optimize = GENERATE(true, false)});
  Execution execution(network);
  CHECK(run(execution, {1, 2}).back() == (deep ? layers + 2 : 3));
  CHECK(static_cast<double>(network.arena_bytes()) <= 1.15 * static_cast<double>(network.live_bytes()));
}

#if WEFT_TEST_OPENCL
TEST_CASE("ports are bound to the user's OpenCL buffers") {
  const BackendPointer opencl = backend(gpu());
  Execution execution(
      compile(swap_and_double(), GENERATE(true, false) ? Backends{opencl} : Backends{cpu_backend(), opencl}));
  const cl::Buffer buffer = gpu().allocate_buffer(64);
  const auto x = gpu().wrap<float>(buffer, {2, 2}, 4);
  const auto y = gpu().wrap<float>(buffer, {2, 2}, GENERATE(32, 8));
  gpu().upload(rows({1, 2, 3, 4}), x);
  execution.bind_input("x", x);
  execution.bind_output("y", y);
  execution.run();
  CHECK(floats(gpu().download(y)) == Floats{4, 2, 8, 6});
  CHECK_THROWS_WITH(execution.output("y"), mentions("bound to a device"));
  CHECK_THROWS_WITH(execution.bind_input("x", OpenCL().allocate<float>({1, 2})),
                    mentions("other opencl memory"));
}

TEST_CASE("an OpenCL profile takes its times from the device's events") {
  Execution execution(compile(swap_and_double(), {backend(OpenCL({.profiling = true}))}));
  std::fill_n(execution.input<float>(0).data(), 2, 1.0F);
  for (const LayerProfile& layer : execution.profile()) CHECK(layer.milliseconds > 0);
}
#endif

}  // namespace
}  // namespace weft::test::execution_test
