// Sizes that are known only when a run is planned, or only as it runs.

#include <cstdint>
#include <memory>
#include <numeric>

#include "graph/support.hpp"
#include "support/allocations.hpp"
#include "support/backends.hpp"
#include "support/effort.hpp"
#include "weft/graph/shape_of.hpp"

#if WEFT_TEST_OPENCL
#include "weft/graph/backends/opencl.hpp"
#endif

namespace weft::test::sizes_test {
namespace {

using Ints = Tensor<std::int32_t>;

Backends each_placement() {
  const BackendPointer on_device =
      std::make_shared<Choosy>(cpu_backend(), refusing("Concat"), std::make_shared<PretendDevice>());
  std::vector<Backends> placements{{reference_backend()}, {cpu_backend()}, {on_device, cpu_backend()}};
#if WEFT_TEST_OPENCL
  placements.push_back({backend(gpu())});
#endif
  return GENERATE_COPY(from_range(placements));
}

Tensor<float> counting(const Shape& shape) {
  Tensor<float> tensor(shape);
  std::iota(tensor.begin(), tensor.end(), 1.0F);
  return tensor;
}

Operation reshape_to_sizes() {
  return with_sizes(ReshapeParams{}, 1,
                    [](ReshapeParams& params, const Sizes& sizes) { params.shape = sizes.integers(0); });
}

/// The first so many elements of a list.
Operation take() {
  return with_sizes(SliceParams{.begin = {0}}, 1,
                    [](SliceParams& params, const Sizes& sizes) { params.size = sizes.integers(0); });
}

/// Repeats a list by its length, and divides it by that too.
Graph repeat_by_length() {
  Graph graph;
  const Value x = graph.input("x", {DataType::float32, {1}}, {0});
  const Value length = shape_of(graph, x);
  const auto repeat = [](TileParams& params, const Sizes& sizes) { params.multiples = sizes.integers(0); };
  const Value repeated = graph.add(with_sizes(TileParams{}, 1, repeat), x, length);
  const Value square = graph.add(reshape_to_sizes(), repeated, graph.add(ConcatParams{0}, length, length));
  graph.output("y",
               graph.add(DivParams{}, square, graph.add({.type = DataType::float32}, CastParams{}, length)));
  graph.output("length", length);
  return graph;
}

TEST_CASE("arithmetic on shapes is done when a run is planned, and has no steps") {
  const Network network = compile(repeat_by_length(), each_placement());
  Names steps = steps_of(network);
  std::erase(steps, "Copy");
  CHECK(steps == Names{"Tile", "Div"});
  Execution execution(network);
  for (const int length : {2, 1, 4, 2}) {
    const Tensor<float> x = counting({length});
    execution.bind_input("x", x);
    execution.run();
    CHECK(execution.output("y").shape() == Shape{length, length});
    CHECK(execution.output<float>("y")(length - 1, 0) == 1.0F / static_cast<float>(length));
    CHECK(execution.output<std::int32_t>("length")(0) == length);
  }
}

TEST_CASE("a graph is built, fused and packed at example sizes that it cannot take") {
  const auto make = [](const Shape& shape, std::vector<int> free_axes) {
    Builder net;
    const Value x = net.graph.input("x", {DataType::float32, shape}, std::move(free_axes));
    const Value convolved = net.conv(x, 8, 3);
    const Value flow = net.conv(net.depthwise(net.graph.add(ActivationParams{}, convolved), {}), 5);
    net.output(flow);
    net.output(shape_of(net.graph, convolved));
    return net.graph;
  };
  const auto counting_backend = std::make_shared<Choosy>(cpu_backend(), refusing(""));
  const Network network = compile(make({1, 1, 1, 3}, {1, 2}), {counting_backend});
  CHECK(steps_of(network) == Names{"Conv2d", "Bottleneck", "Copy"});
  CHECK_THROWS_AS(make({1, 1, 1, 3}, {}), GraphValidationError);

  Execution execution(network);
  execution.input("x");
  CHECK_THROWS_WITH(execution.run(), mentions("(Conv2d)"));
  const Shape shape{2, 9, 7, 3};
  const AnyTensor x = Random(1).tensor({DataType::float32, shape});
  execution.bind_input("x", x);
  execution.run();
  check_agreement({AnyTensor(execution.output(0)), AnyTensor(execution.output(1))},
                  run_seeded(compile(make(shape, {}), {reference_backend()}, {.optimize = false})));
  CHECK(counting_backend->kernels_made == 2);
}

/// Takes `count` elements of a list, and then as many of those as the first of them says.
Graph take_twice() {
  Graph graph;
  const Value x = graph.input<float>("x", {6});
  const Value doubled = graph.add(AddParams{}, x, x);
  const Value some = graph.add(take(), doubled, graph.input<std::int32_t>("count", {1}));
  const Value first =
      graph.add({.type = DataType::int32}, CastParams{}, graph.add(SliceParams{{0}, {1}}, some));
  const Value total = graph.variable("total", {DataType::float32, {}});
  const Value joined = graph.add(ConcatParams{0}, graph.add(take(), some, first), doubled);
  graph.assign(total, graph.add(AddParams{}, total, graph.add(ReduceParams{}, some)));
  graph.output("y", joined);
  graph.output("sizes", graph.add(ConcatParams{0}, shape_of(graph, x), shape_of(graph, joined)));
  return graph;
}

TEST_CASE("layers whose sizes depend on data are planned when they are reached") {
  Execution execution(compile(take_twice(), each_placement(), {.optimize = GENERATE(true, false)}));
  Tensor<float> x = counting({6});
  Ints count({1});
  execution.bind_input("x", x);
  execution.bind_input("count", count);
  const auto run = [&](float first, int wanted) {
    x(0) = first;
    count(0) = wanted;
    execution.run();
    return floats(execution.output("y"));
  };
  CHECK(run(1, 3) == Floats{2, 4, 2, 4, 6, 8, 10, 12});
  CHECK(run(2, 5) == Floats{4, 4, 6, 8, 4, 4, 6, 8, 10, 12});
  CHECK(floats(execution.output("sizes")) == Floats{6, 10});
  CHECK(execution.outputs()[0].info.shape == Shape{10});
  CHECK_THROWS_AS(run(2, 3), GraphValidationError);
  CHECK(run(0, 1) == Floats{0, 4, 6, 8, 10, 12});
  CHECK(floats(execution.state("total")) == Floats{12 + 32});

  Tensor<float> too_short({6});
  execution.bind_output("y", too_short);
  x(0) = 1;
  count(0) = 2;
  CHECK_THROWS_WITH(execution.run(), mentions("has the shape [6], expected [8]"));
}

TEST_CASE("sizes that have been seen before allocate nothing") {
  Execution by_shape(compile(repeat_by_length(), {cpu_backend()}));
  Execution by_data(compile(take_twice(), {cpu_backend()}));
  const Tensor<float> x = counting({6});
  Ints count({1});
  by_data.bind_input("x", x);
  by_data.bind_input("count", count);
  const auto run_each = [&] {
    for (const int size : {6, 2, 5, 3}) {
      by_shape.bind_input("x", TensorView<const float>(x.data(), {size}));
      by_shape.run();
      count(0) = size;
      by_data.run();
    }
  };
  run_each();
  run_each();
  CHECK(count_allocations(run_each) == 0);
}

TEST_CASE("a thousand lengths leave memory bounded, and each gets its own result") {
  Graph graph;
  Value flow = graph.input("x", {DataType::float32, {1}}, {0});
  const Value length = graph.add({.type = DataType::float32}, CastParams{}, shape_of(graph, flow));
  for (int layer = 0; layer < 100; ++layer) flow = graph.add(AddParams{}, flow, length);
  graph.output("y", flow);
  Execution execution(compile(graph, {cpu_backend()}));
  constexpr int most_plans = 256;
  const int lengths = std::max(effort(1000), most_plans + 50);
  const Tensor<float> zeros({lengths});
  std::ptrdiff_t blocks_when_full = 0;
  for (int size = 1; size <= lengths; ++size) {
    execution.bind_input("x", TensorView<const float>(zeros.data(), {size}));
    execution.run();
    if (execution.output<float>("y")(size - 1) != static_cast<float>(100 * size)) FAIL("wrong at " << size);
    if (size == most_plans) blocks_when_full = live_allocations();
  }
  CHECK(live_allocations() == blocks_when_full);

  const auto run_a_few = [&] {
    for (const int size : {60, 61, 62, 63}) {
      execution.bind_input("x", TensorView<const float>(zeros.data(), {size}));
      execution.run();
    }
  };
  run_a_few();
  run_a_few();
  CHECK(count_allocations(run_a_few) == 0);
}

TEST_CASE("a variable starts as a constant, and returns to it") {
  Graph graph;
  const Value total = graph.variable("total", graph.constant(Tensor<float>::from({2}, {3, 4})));
  graph.assign(total, graph.add(AddParams{}, total, total));
  graph.output("y", total);
  Execution execution(compile(graph, each_placement()));
  execution.run();
  execution.run();
  CHECK(floats(execution.output("y")) == Floats{6, 8});
  execution.reset_state();
  CHECK(floats(execution.state("total")) == Floats{3, 4});
}

}  // namespace
}  // namespace weft::test::sizes_test
