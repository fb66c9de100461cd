// What spares the CPU a pass over memory: chains of elementwise layers, and concatenation in place. Neither
// may change a bit of the results.

#include "graph/support.hpp"
#include "support/backends.hpp"

namespace weft::test::one_pass_test {
namespace {

/// The steps of the optimised network, which on each instruction set must give just what the unoptimised one
/// does.
Names exact_steps(Builder& net, Value result) {
  net.output(result);
  for (const Cpu& cpu : cpus()) {
    check_agreement(compile(net.graph, {backend(cpu)}),
                    compile(net.graph, {backend(cpu)}, {.optimize = false}), 0);
  }
  return steps_of(compile(net.graph, {cpu_backend()}));
}

/// The rows of a profile that name this kernel.
std::ptrdiff_t count_variant(Builder& net, std::string_view variant) {
  Execution execution(compile(net.graph, {cpu_backend()}));
  std::vector<AnyTensor> inputs;
  for (const LayerId id : net.graph.layers(LayerKind::input))
    inputs.push_back(net.random.tensor(net.graph.info({id})));
  for (std::size_t index = 0; index < inputs.size(); ++index) execution.bind_input(index, inputs[index]);
  const std::vector<LayerProfile> rows = execution.profile();
  return std::count_if(rows.begin(), rows.end(),
                       [&](const LayerProfile& row) { return row.variant == variant; });
}

TEST_CASE("elementwise layers of any real type become one chain") {
  Builder net{
      GENERATE(DataType::float32, DataType::float16, DataType::int8, DataType::uint8, DataType::int16)};
  const Value x = net.input({2, 41, 67, 7});
  Value flow = net.compute(MulParams{Clamp{-0.1F, 0.5F}}, x,
                           net.compute(ActivationParams{ActivationKind::sigmoid}, x));
  flow = net.compute(SubParams{}, net.constant({7}), flow);
  flow = net.compute(SubParams{}, net.constant({}), net.compute(MulParams{}, flow, net.constant({1})));
  flow = net.compute(AbsParams{}, net.compute(MaximumParams{}, flow, net.input({67, 1})));
  Names expected{"MapChain"};
  SECTION("which may read an input again") { flow = net.compute(AddParams{}, flow, x); }
  SECTION("whose scalar may add an axis") {
    flow = net.compute(AddParams{}, net.compute(AddParams{}, flow, net.constant({1, 1, 1, 1, 1})),
                       net.constant({}));
    expected = {"MapChain", "MapChain"};
  }
  SECTION("until a fourth input starts another") {
    flow = net.compute(NegParams{}, net.compute(AddParams{}, flow, net.constant({41, 1, 1})));
    expected = {"MapChain", "MapChain"};
  }
  CHECK(exact_steps(net, flow) == expected);
}

TEST_CASE("a chain from one byte to another is a table, whatever lies between") {
  Builder net{GENERATE(DataType::int8, DataType::uint8)};
  Graph& graph = net.graph;
  const Value x = net.input({3000});
  Value flow = GENERATE(false, true) ? graph.add(DequantizeParams{}, x)
                                     : graph.add({.type = DataType::float32}, CastParams{}, x);
  flow = net.compute(QuantizeParams{}, graph.add(SinParams{}, flow));
  flow = net.compute(MulParams{}, x, net.compute(SubParams{}, net.constant({}), flow));
  CHECK(exact_steps(net, flow) == Names{"MapChain"});
  CHECK(count_variant(net, "table") == 1);
}

TEST_CASE("maps and poolings run on pieces of the product before them") {
  Builder net{GENERATE(DataType::float32, DataType::int8)};
  const int follower = GENERATE(0, 1, 2);
  const Value x = net.input({2, 23, 31, 16});
  Value flow;
  SECTION("a 1x1 convolution") { flow = net.conv(x, 19); }
  SECTION("a 3x3 convolution") { flow = net.conv(x, 16, 3, {.padding = Padding::same}); }
  SECTION("a depthwise convolution") { flow = net.depthwise(x); }
  SECTION("a bottleneck") { flow = net.conv(net.depthwise(x), 13); }
  SECTION("a fully connected layer") {
    flow = net.weighted(FullyConnectedParams{.keep_dims = true}, x, {17, 16}, 17);
  }
  switch (follower) {
    case 0: flow = net.compute(ActivationParams{ActivationKind::gelu}, flow); break;
    case 1:
      flow = net.compute(MulParams{}, net.input({2, 1, 31, 1}),
                         net.compute(PreluParams{}, flow, net.constant({net.shape(flow).back()})));
      break;
    default:
      flow =
          net.compute(Pooling2dParams{.kernel = {3, 3}, .strides = {2, 2}, .padding = Padding::same}, flow);
  }
  // A larger tensor leaves the arena room for a pooling's output.
  exact_steps(net, net.graph.add(TileParams{{1, 1, 1, 12}}, flow));
  CHECK(count_variant(net, "in the layer before") == 1);
}

TEST_CASE("convolutions write their channels into a concatenation") {
  Builder net{GENERATE(DataType::float32, DataType::float16, DataType::int8)};
  Graph& graph = net.graph;
  const Value x = net.input({2, 12, 14, 32});
  const TensorInfo input = graph.info(x);
  const auto branch = [&](const Operation& operation, Value image, const Shape& filter) {
    const Value weights =
        graph.constant(net.random.tensor(net.random.info(net.type, filter, 0.1F), -0.1F, 0.1F));
    return graph.add({.type = input.type, .quantization = input.quantization}, operation, image, weights,
                     Value{});
  };
  const Value small = net.input({2, 6, 7, 8});
  std::vector<Value> pieces{branch(Conv2dParams{}, x, {3, 1, 1, 32}),
                            branch(Conv2dParams{.padding = Padding::same}, x, {33, 3, 3, 32}),
                            branch(Conv2dParams{.groups = 2}, x, {10, 1, 1, 16}),
                            branch(TransposeConv2dParams{.strides = {2, 2}}, small, {5, 2, 2, 8})};
  std::ptrdiff_t copies = 1;
  SECTION("which then has nothing to do") { copies = 0; }
  SECTION("which copies its other pieces") { pieces.insert(pieces.begin() + 1, x); }
  SECTION("which copies a piece that others read") { net.output(net.compute(NegParams{}, pieces[1])); }
  SECTION("which copies a piece that it holds twice") { pieces.push_back(pieces[0]); }
  const Names steps = exact_steps(net, graph.add_layer(ConcatParams{3}, pieces)[0]);
  CHECK(std::count(steps.begin(), steps.end(), "Concat") == copies);
}

}  // namespace
}  // namespace weft::test::one_pass_test
