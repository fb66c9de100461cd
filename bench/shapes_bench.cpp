// What a change of shape costs, apart from the run: the time of `resize_input` and `prepare` on 200 layers.

#include <benchmark/benchmark.h>

#include <cstdint>

#include "weft/graph.hpp"
#include "weft/graph/backends/cpu.hpp"

namespace weft::bench {
namespace {

/// Forty blocks of five layers, none of which fuse, on a sequence of 32 channels.
Execution two_hundred_layers() {
  constexpr std::int64_t channels = 32;
  Graph graph;
  Value flow = graph.input<float>("x", {1, 8, channels});
  const auto dense = [&](Value x) {
    return graph.add(FullyConnectedParams{.keep_dims = true}, x,
                     graph.constant(Tensor<float>({channels, channels})));
  };
  for (int block = 0; block < 40; ++block) {
    const Value gate = graph.add(ActivationParams{ActivationKind::sigmoid}, dense(flow));
    flow = graph.add(AddParams{}, flow, dense(graph.add(MulParams{}, flow, gate)));
  }
  graph.output("y", flow);
  return Execution(compile(graph, {backend(Cpu())}));
}

/// Goes round so many lengths. An execution keeps the plans of a few, and not of a thousand.
void change_shape(benchmark::State& state) {
  Execution execution = two_hundred_layers();
  std::int64_t turn = 0;
  for ([[maybe_unused]] auto iteration : state) {
    execution.resize_input(0, {1, 1 + turn++ % state.range(0), 32});
    execution.prepare();
  }
}

BENCHMARK(change_shape)->ArgName("lengths")->Arg(4)->Arg(1000)->Unit(benchmark::kMicrosecond);

}  // namespace
}  // namespace weft::bench
