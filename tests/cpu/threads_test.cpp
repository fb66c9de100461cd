// Threads at work on a whole network.

#include <algorithm>
#include <chrono>
#include <ctime>
#include <future>
#include <thread>
#include <vector>

#include "support/catch.hpp"
#include "support/effort.hpp"
#include "support/random.hpp"
#include "weft/cpu/conv2d.hpp"
#include "weft/cpu/depthwise_conv2d.hpp"
#include "weft/cpu/fused.hpp"
#include "weft/detail/cpu/runtime/parallel_for.hpp"
#include "weft/graph.hpp"
#include "weft/graph/backends/cpu_context.hpp"

namespace weft::test::threads_test {
namespace {

/// A convolution that is worth sharing among threads, and a fused MobileNet block.
Network small_network(const Cpu& cpu) {
  Random random(1);
  Graph graph;
  const auto weights = [&](const Shape& shape) {
    return graph.constant(random.tensor({DataType::float32, shape}));
  };
  const Value stem = graph.add(Conv2dParams{.padding = Padding::same},
                               graph.input<float>("x", {1, 16, 16, 8}), weights({16, 3, 3, 8}));
  Value flow = graph.add(Conv2dParams{.activation = Clamp::relu6()}, stem, weights({64, 1, 1, 16}));
  flow = graph.add(DepthwiseConv2dParams{.padding = Padding::same}, flow, weights({1, 3, 3, 64}));
  graph.output("y", graph.add(Conv2dParams{}, flow, weights({16, 1, 1, 64})));
  Registry<Cpu> registry;
  registry.add<Conv2dParams, float>().add<DepthwiseConv2dParams, float>().add_fusions<float>();
  return compile(graph, {backend(cpu, registry)});
}

TEST_CASE("eight threads share a network and its pool, and get the same bytes") {
  const Network network = small_network(Cpu({.threads = GENERATE(1, 3)}));
  const AnyTensor image = Random(2).tensor(network.inputs()[0].info);
  const auto run = [&](Execution& execution) {
    execution.bind_input(0, image);
    execution.run();
    return execution.output<float>(0);
  };
  Execution first(network);
  const TensorView<const float> expected = run(first);
  std::vector<std::future<int>> mistakes(8);
  for (std::future<int>& count : mistakes) {
    count = std::async(std::launch::async, [&] {
      Execution execution(network);
      int wrong = 0;
      for (int turn = effort(1000); turn > 0; --turn)
        wrong +=
            std::equal(expected.data(), expected.data() + expected.size(), run(execution).data()) ? 0 : 1;
      return wrong;
    });
  }
  for (std::future<int>& count : mistakes) CHECK(count.get() == 0);
}

TEST_CASE("an idle pool uses no processor time") {
  using namespace std::chrono_literals;
  const Cpu cpu({.threads = 4});
  detail::parallel_for(cpu, 64, 1, [](detail::Index /*first*/, detail::Index /*last*/, int /*worker*/) {});
  std::this_thread::sleep_for(200ms);
  const std::clock_t before = std::clock();
  std::this_thread::sleep_for(300ms);
  CHECK(std::clock() - before < CLOCKS_PER_SEC / 30);
}

}  // namespace
}  // namespace weft::test::threads_test
