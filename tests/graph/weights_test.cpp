// What compiling may spend on weights.

#include <memory>

#include "graph/support.hpp"
#include "io/untrusted_model.hpp"
#include "support/backends.hpp"

#if WEFT_TEST_OPENCL
#include "weft/graph/backends/opencl.hpp"
#endif

namespace weft::test::weights_test {
namespace {

constexpr int readers = 20;

/// Each of these adds a layer that reads the same constants as the last, and gives an image like its input.
std::function<Value(Value)> shared_layer(Builder& net, const std::string& kind) {
  static constexpr std::int64_t channels = 64;
  const auto weighted = [&](const Operation& operation, const Shape& shape, bool has_own_bias) {
    const float reach = 1 / std::sqrt(static_cast<float>(shape.size()) / static_cast<float>(channels));
    return [&net, operation, has_own_bias, filter = net.constant(shape, -reach, reach)](Value x) {
      return net.graph.add(operation, x, filter, has_own_bias ? net.constant({channels}) : Value{});
    };
  };
  if (kind == "rows") return weighted(FullyConnectedParams{.keep_dims = true}, {channels, channels}, true);
  if (kind == "winograd")
    return weighted(Conv2dParams{.padding = Padding::same}, {channels, 3, 3, channels}, true);
  if (kind == "transposed")
    return weighted(TransposeConv2dParams{.padding = Padding::same}, {channels, 2, 2, channels}, true);
  if (kind == "depthwise")
    return weighted(DepthwiseConv2dParams{.padding = Padding::same}, {1, 9, 9, channels}, false);
  return [&net, table = net.constant({6, 6, channels})](Value x) {
    return net.graph.add(MulParams{}, x, table);
  };
}

Graph chain(const std::string& kind, int layers) {
  Builder net;
  Value flow = net.input({1, 6, 6, 64});
  const auto add_layer = shared_layer(net, kind);
  for (int layer = 0; layer < layers; ++layer) flow = add_layer(flow);
  net.output(flow);
  return net.graph;
}

TEST_CASE("layers that share a weight share its packed form") {
  const std::string kind = GENERATE("rows", "winograd", "transposed", "depthwise", "operand");
  CAPTURE(kind);
  const auto held_for = [&](int layers) {
    const auto allocator = std::make_shared<CountingAllocator>();
    const Network network = compile(chain(kind, layers), {backend(Cpu({.allocator = allocator}))});
    return allocator->held;
  };
  const std::size_t once = held_for(1);
  CHECK(once > 0);
  CHECK(held_for(readers) == once);

  const TightLimits restorer(limits().tensor_elements);
  limits().weight_bytes = 5 * once;
  const Graph graph = chain(kind, readers);
  const Network plain = compile(graph, {reference_backend()});
  check_agreement(compile(graph, {cpu_backend()}), plain);
#if WEFT_TEST_OPENCL
  check_agreement(compile(graph, {backend(gpu())}), plain);
#endif
}

TEST_CASE("one buffer under two scales is packed for each") {
  Builder net{DataType::int8};
  const auto bytes = std::make_shared<AnyTensor>(net.random.tensor({DataType::int8, {4, 8}}));
  const Value x = net.graph.input<float>("x", {1, 8});
  for (const float scale : {1.0F, 2.0F}) {
    const TensorInfo info{DataType::int8, {4, 8}, Quantization::per_channel({1, 1, 1, scale}, 0)};
    net.output(net.graph.add(FullyConnectedParams{}, x, net.graph.constant({bytes->data(), info}, bytes)));
  }
  const std::vector<AnyTensor> results = run_seeded(compile(net.graph, {cpu_backend()}));
  CHECK(floats(results[1])[3] == 2 * floats(results[0])[3]);
  CHECK(floats(results[0])[3] != 0);
}

TEST_CASE("the limit on weights comes before their memory") {
  Builder net;
  Value flow = net.input({1, 256});
  const bool computed = GENERATE(false, true);
  for (int layer = 0; layer < readers; ++layer) {
    const Shape shape{256, 256};
    flow = net.graph.add(FullyConnectedParams{}, flow,
                         computed ? net.graph.add(FillParams{shape}) : net.constant(shape));
  }
  net.output(flow);
  const auto allocator = std::make_shared<CountingAllocator>();
  const TightLimits restorer(limits().tensor_elements);
  limits().weight_bytes = allocator->ration = 1 << 20;
  CHECK_THROWS_WITH(compile(net.graph, {backend(Cpu({.allocator = allocator}))}),
                    mentions("the weights need"));
  CHECK_THROWS_AS(FullyConnected<float>(Cpu(), {}, Tensor<float>({1024, 1024})), ResourceError);
}

TEST_CASE("a constant that only an optimisation would compute is left to the run if it does not fit") {
  Builder net;
  const Value table = net.graph.add(NegParams{}, net.constant({1000}));
  net.output(net.graph.add(AddParams{}, net.input({1000}), table));
  CHECK(steps_of(compile(net.graph, {cpu_backend()})) == Names{"Add"});
  const TightLimits restorer(limits().tensor_elements);
  limits().weight_bytes = 6000;
  CHECK(steps_of(compile(net.graph, {cpu_backend()})) == Names{"MapChain"});  // of the Neg and the Add
}

}  // namespace
}  // namespace weft::test::weights_test
