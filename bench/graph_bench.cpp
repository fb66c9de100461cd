// What the graph itself costs: compiling, by the number of layers, and a run, for each layer and by batch.

#include <benchmark/benchmark.h>

#include <cstdint>
#include <optional>

#include "networks/mobilenet_v2.hpp"
#include "peers/interleave.hpp"
#include "weft/cpu/context.hpp"
#include "weft/graph.hpp"
#include "weft/graph/backends/cpu.hpp"

namespace {

/// Residual blocks of four layers each, on tensors so small that the kernels take almost no time.
weft::Graph residual_chain(std::int64_t layers) {
  weft::Graph graph;
  weft::Value flow = graph.input<float>("x", {1, 1, 1, 8});
  const weft::Value weights = graph.constant(weft::Tensor<float>({8, 1, 1, 8}));
  for (std::int64_t layer = 0; layer < layers; layer += 4) {
    const weft::Value branch =
        graph.add(weft::ActivationParams{}, graph.add(weft::Conv2dParams{}, flow, weights));
    flow = graph.add(weft::AbsParams{}, graph.add(weft::AddParams{}, flow, branch));
  }
  graph.output("y", flow);
  return graph;
}

void graph_compile(benchmark::State& state) {
  const weft::Graph graph = residual_chain(state.range(0));
  const weft::Backends backends{weft::backend(weft::Cpu())};
  for ([[maybe_unused]] const auto iteration : state) {
    std::optional network = weft::compile(graph, backends);
    state.PauseTiming();
    network.reset();
    state.ResumeTiming();
  }
}

void graph_run_abs_chain(benchmark::State& state) {
  weft::Graph graph;
  weft::Value flow = graph.input<float>("x", {16});
  for (std::int64_t layer = 0; layer < state.range(0); ++layer) flow = graph.add(weft::AbsParams{}, flow);
  graph.output("y", flow);
  weft::Execution execution(weft::compile(graph, {weft::backend(weft::Cpu())}));
  const weft::Tensor<float> x({16});
  for ([[maybe_unused]] const auto iteration : state) {
    execution.bind_input(0, x);
    execution.run();
    benchmark::DoNotOptimize(execution.output<float>(0).data());
  }
}

/// The time of MobileNetV2 on a batch over its time on one image, as the two take turns.
void graph_batch(benchmark::State& state) {
  const weft::Network network = weft::compile(weft::networks::mobilenet_v2(weft::networks::seeded_weights()),
                                              {weft::backend(weft::Cpu())});
  std::mt19937 random;
  const auto runner = [&](std::int64_t batch) {
    return [execution = std::make_shared<weft::Execution>(network),
            images = weft::networks::seeded_tensor({batch, 224, 224, 3}, 1, random)] {
      execution->bind_input(0, images);
      execution->run();
    };
  };
  for ([[maybe_unused]] const auto iteration : state) {
    const auto seconds = weft::bench::interleave({runner(1), runner(state.range(0))});
    state.counters["ratio"] = seconds[1] / seconds[0];
  }
}

BENCHMARK(graph_batch)->Arg(10)->Iterations(1)->Unit(benchmark::kSecond);
BENCHMARK(graph_compile)->Arg(1'000)->Arg(10'000)->Unit(benchmark::kMillisecond);
BENCHMARK(graph_run_abs_chain)->Arg(1)->Arg(101);

}  // namespace
