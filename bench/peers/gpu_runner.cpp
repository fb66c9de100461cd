// weft's side of bench/compare_gpu.py, and CLBlast's. Each command prints one JSON object.
//
//     gpu_runner network CACHE_DIR mobilenet_v2|resnet50 float32|float16|int8 BATCH rapid|normal|exhaustive
//     gpu_runner start CACHE_DIR
//     gpu_runner gemm CACHE_DIR M N K

#include <clblast_c.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <string>
#include <thread>
#include <vector>

#include "networks/mobilenet_v2.hpp"
#include "networks/resnet50.hpp"
#include "peers/retyped.hpp"
#include "weft/cpu/context.hpp"
#include "weft/graph/backends/cpu.hpp"
#include "weft/graph/backends/opencl.hpp"
#include "weft/opencl/tuning_file.hpp"

namespace {

using namespace weft;
using Json = nlohmann::json;
using Words = std::vector<std::string>;

double seconds_of(FunctionRef<void()> work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The median over rounds of calls that are enqueued back to back and then waited for.
double microseconds_of(const OpenCL& gpu, FunctionRef<void()> enqueue) {
  constexpr int calls = 20;
  std::vector<double> rounds(9);
  for (double& round : rounds) {
    round = seconds_of([&] {
      for (int call = 0; call < calls; ++call) enqueue();
      gpu.wait();
    });
  }
  std::sort(rounds.begin(), rounds.end());
  return rounds[rounds.size() / 2] / calls * 1e6;
}

/// The largest difference, as a fraction of the largest expected value.
double error_of(const AnyConstView& found, const AnyConstView& expected) {
  const std::vector<float> wanted = detail::real_values(expected);
  float largest = 0;
  float error = 0;
  for (std::size_t index = 0; const float value : detail::real_values(found)) {
    largest = std::max(largest, std::abs(wanted[index]));
    error = std::isnan(value) ? INFINITY : std::max(error, std::abs(value - wanted[index]));
    ++index;
  }
  return error / largest;
}

Tensor<float> seeded(const Shape& shape) {
  std::mt19937 random(static_cast<std::uint32_t>(shape.size()));
  return networks::seeded_tensor(shape, 1, random);
}

AnyTensor run_once(const Graph& graph, const std::shared_ptr<const Backend>& backend,
                   const AnyTensor& image) {
  Execution execution(compile(graph, {backend}));
  execution.bind_input(0, image);
  execution.run();
  return AnyTensor(execution.output(0));
}

Json time_network(const OpenCL& gpu, const Graph& graph, const AnyTensor& image, const AnyTensor& expected) {
  const AnyDeviceTensor input = gpu.upload(image);
  const AnyDeviceTensor output = gpu.allocate(expected.info());
  std::optional<Execution> execution;
  const double setup = seconds_of([&] { execution.emplace(compile(graph, {backend(gpu)})).prepare(); });
  execution->bind_input(0, input);
  execution->bind_output(0, output);
  const double microseconds = microseconds_of(gpu, [&] { execution->run(); });
  return {{"us", microseconds}, {"error", error_of(gpu.download(output), expected)}, {"setup_s", setup}};
}

Json network(const OpenCLOptions& options, const Words& words) {
  const auto build = words.at(0) == "resnet50" ? networks::resnet50 : networks::mobilenet_v2;
  Graph graph = build(networks::seeded_weights(), {.batch = std::stoi(words.at(2))});
  if (words[1] != "float32")
    graph = bench::retyped(graph, words[1] == "int8" ? DataType::int8 : DataType::float16);
  const TensorInfo input = graph.ports(LayerKind::input)[0].info;
  const AnyTensor image = bench::converted(seeded(input.shape), input.type, input.quantization);
  const Cpu cpu({.threads = static_cast<int>(std::thread::hardware_concurrency())});
  const AnyTensor expected = run_once(graph, backend(cpu), image);

  const OpenCL gpu(options);
  Json result = time_network(gpu, graph, image, expected);
  const auto& levels = detail::tuning_levels;
  const auto level = std::find(levels.begin(), levels.end(), words.at(3));
  if (level == levels.end()) return result;
  OpenCLOptions tuned = options;
  tuned.tuner = {.mode = TuningMode::update, .level = static_cast<TuningLevel>(level - levels.begin())};
  result["tuning_s"] = time_network(OpenCL(tuned), graph, image, expected)["setup_s"];
  tuned.tuner.mode = TuningMode::use;
  const Json best = time_network(OpenCL(gpu.queue(), tuned), graph, image, expected);
  result["tuned_us"] = best["us"];
  result["tuned_error"] = best["error"];
  return result;
}

/// From a graph and a context to MobileNetV2's first result on the host.
Json start(const OpenCL& gpu) {
  const Graph graph = networks::mobilenet_v2(networks::seeded_weights());
  const AnyTensor image = seeded(graph.ports(LayerKind::input)[0].info.shape);
  const double seconds = seconds_of([&] { run_once(graph, backend(gpu), image); });
  return {{"ms", seconds * 1e3}, {"built", gpu.programs_built()}, {"loaded", gpu.programs_loaded()}};
}

/// [M, K] by [K, N]. weft runs it as BatchMatMul, which like CLBlast has nothing packed beforehand, and as
/// FullyConnected.
Json gemm(const OpenCL& gpu, const Words& words) {
  const std::size_t m = std::stoul(words.at(0));
  const std::size_t n = std::stoul(words.at(1));
  const std::size_t k = std::stoul(words.at(2));
  const Tensor<float> weights = seeded({k, n});
  const auto left = gpu.upload(seeded({m, k}));
  const auto right = gpu.upload(weights);
  const auto ours = gpu.allocate<float>({m, n});
  const auto theirs = gpu.upload(Tensor<float>({m, n}));
  cl_command_queue queue = gpu.queue()();
  Json result{{"device", gpu.device().name}};
  result["clblast_us"] = microseconds_of(gpu, [&] {
    const CLBlastStatusCode status = CLBlastSgemm(
        CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, m, n, k, 1, left.buffer()(), 0, k,
        right.buffer()(), 0, n, 0, theirs.buffer()(), 0, n, &queue, nullptr);
    detail::check_status(status, "run CLBlast");
  });
  FullyConnected<float, OpenCL> layer(gpu, {.transposed_weights = true}, weights);
  result["packed_us"] = microseconds_of(gpu, [&] { layer(left, ours); });
  const double packed_error = error_of(gpu.download(ours), gpu.download(theirs));
  BatchMatMul<float, OpenCL> product(gpu);
  result["us"] = microseconds_of(gpu, [&] { product(left, right, ours); });
  result["error"] = std::max(packed_error, error_of(gpu.download(ours), gpu.download(theirs)));
  return result;
}

Json run(const Words& words) {
  detail::require(words.size() >= 2,
                  "expected a command and a cache folder; bench/run gpu runs this program");
  const OpenCLOptions options{.cache_dir = words[1]};
  const Words rest(words.begin() + 2, words.end());
  if (words[0] == "network") return network(options, rest);
  return words[0] == "start" ? start(OpenCL(options)) : gemm(OpenCL(options), rest);
}

}  // namespace

int main(int count, char** words) try {
  std::puts(run({words + 1, words + count}).dump().c_str());
} catch (const std::exception& error) {
  std::fprintf(stderr, "gpu_runner: %s\n", error.what());
  return 1;
}
