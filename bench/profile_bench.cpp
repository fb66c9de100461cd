// What profiling costs: summarising a long trace, and recording a run.

#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include <benchmark/benchmark.h>

#include "networks/mobilenet_v2.hpp"
#include "weft/cpu/context.hpp"
#include "weft/graph/backends/cpu.hpp"
#include "weft/profile.hpp"

namespace {

using weft::detail::text;

constexpr double megabyte = 1e6;

enum class Capture : std::uint8_t { weft_text, nnapi_text, chrome_json };

/// Writes one inference of a network of 64 layers, with a microsecond between its marks.
void write_inference(std::ostream& file, Capture capture, std::int64_t& microseconds) {
  constexpr int layers = 64;
  const auto mark = [&](std::string_view name) {
    const std::string_view kind = name.empty() ? "E" : "B";
    if (capture == Capture::chrome_json) {
      file << text(R"({"ph":")", kind, R"(","pid":1,"tid":1,"ts":)", ++microseconds, R"(,"name":")", name,
                   "\"},\n");
    } else {
      file << text("app-1 (1) [000] ...1 ", weft::detail::fixed(static_cast<double>(++microseconds) / 1e6, 6),
                   ": tracing_mark_write: ", kind, "|1|", name, '\n');
    }
  };
  mark("[NN_LA_PE]inference");
  mark(capture == Capture::nnapi_text ? "[NN_LR_PE]ANeuralNetworksExecution_compute" : "[NN_LR_PE]run");
  for (int layer = 0; layer < layers; ++layer) {
    mark("[NN_LC_PCO]Conv2d");
    mark("");
  }
  mark("");
  mark("");
}

/// `peak_MB` is the whole process's so far, so these come first. Linux counts it in KiB.
void summarize_100_megabytes(benchmark::State& state, Capture capture) {
  const auto path = std::filesystem::temp_directory_path() / text("weft-trace-", std::random_device{}());
  std::ofstream file(path);
  if (capture == Capture::chrome_json) file << '[';
  for (std::int64_t time = 0; file && static_cast<double>(file.tellp()) < 100 * megabyte;)
    write_inference(file, capture, time);
  file.close();
  if (!file) state.SkipWithError("cannot write the trace");
  for ([[maybe_unused]] const auto step : state) {
    const std::string page = weft::format_summary(weft::summarize(weft::load_trace(path)));
    benchmark::DoNotOptimize(page.data());
  }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  state.counters["peak_MB"] = static_cast<double>(usage.ru_maxrss) * 1024 / megabyte;
  std::filesystem::remove(path);
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

/// Runs with and without a recorder in turn, so that both meet the same machine. Each run has a new recorder,
/// which meets every name for the first time: the dearest case.
void record_mobilenet_v2(benchmark::State& state) {
  const weft::Graph graph = weft::networks::mobilenet_v2(weft::networks::seeded_weights());
  weft::Execution execution(weft::compile(graph, {weft::backend(weft::Cpu())}));
  std::mt19937 random;
  const weft::Tensor<float> image =
      weft::networks::seeded_tensor(execution.inputs()[0].info.shape, 1, random);
  execution.bind_input(0, image);
  const auto time_run = [&] {
    const auto start = weft::SpanClock::now();
    execution.run();
    return std::chrono::duration<double, std::milli>(weft::SpanClock::now() - start).count();
  };
  std::vector<double> plain;
  std::vector<double> ratios;
  for ([[maybe_unused]] const auto step : state) {
    plain.push_back(time_run());
    const weft::Recorder recorder;
    ratios.push_back(time_run() / plain.back());
  }
  state.counters["plain_ms"] = median(plain);
  state.counters["overhead_percent"] = 100 * (median(ratios) - 1);
}

void open_and_close_span(benchmark::State& state, bool recording) {
  std::optional<weft::Recorder> recorder;
  if (recording) recorder.emplace();
  for ([[maybe_unused]] const auto step : state) {
    const weft::Span span(weft::SpanLayer::cpu, weft::SpanPhase::compute, "Conv2d");
  }
}

/// Few enough to fit the recorder.
constexpr int spans = 1'000'000;

BENCHMARK_CAPTURE(summarize_100_megabytes, weft_text, Capture::weft_text)
    ->Iterations(1)
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(summarize_100_megabytes, nnapi_text, Capture::nnapi_text)
    ->Iterations(1)
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(summarize_100_megabytes, chrome_json, Capture::chrome_json)
    ->Iterations(1)
    ->Unit(benchmark::kMillisecond);
BENCHMARK(record_mobilenet_v2)->Iterations(200)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(open_and_close_span, off, false)->Iterations(spans);
BENCHMARK_CAPTURE(open_and_close_span, on, true)->Iterations(spans);

}  // namespace
