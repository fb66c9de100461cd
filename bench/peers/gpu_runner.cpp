// weft's side of bench/compare_gpu.py: `gpu_runner CACHE_DIR THREADS`. It answers each line of JSON with one.
//
//     {"open": MODEL, "inputs": [NPY...]}   loads a model and runs it once. It may also have:
//         "type", "batch"                   for MODEL mobilenet_v2 or resnet50, with seeded weights
//         "resident": true                  keeps the inputs and outputs on the device
//         "tune": LEVEL                     tunes it first, at the `TuningLevel` of that number
//         "record": FILE                    adds a line to the file for each variant that is timed
//     {"time": RUNS}                        the seconds of a run
//     {"save": FOLDER}                      writes the outputs, and names their files
//     {"profile": true}                     the commands of a run, and the device's time for each layer
//     {"check": true}                       how far the first output is from the CPU backend's
//
// With WEFT_RELEASED it builds against the headers of release 0f52b3e, which read no ONNX.

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <fstream>
#include <iostream>
#include <optional>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "networks/mobilenet_v2.hpp"
#include "networks/resnet50.hpp"
#include "peers/retyped.hpp"
#include "weft/graph/backends/opencl.hpp"
#include "weft/io/npy.hpp"
#ifdef WEFT_RELEASED
#include "weft/tflite.hpp"
#define load_model load_tflite
#else
#include "weft/graph/backends/cpu.hpp"
#include "weft/model.hpp"
#endif

namespace {

using namespace weft;
using Json = nlohmann::json;

double seconds_of(FunctionRef<void()> work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// A graph, and what to run it on.
struct Case {
  Graph graph;
  std::vector<AnyTensor> inputs{};
};

Case read_case(const Json& request) {
  const std::string model = request["open"];
  if (!request.contains("type")) {
    Case read{load_model(model)};
    for (const std::string path : request["inputs"]) read.inputs.push_back(load_npy(path));
    return read;
  }
  const auto build = model == "resnet50" ? networks::resnet50 : networks::mobilenet_v2;
  Graph graph = build(networks::seeded_weights(), {.batch = request["batch"].get<int>()});
  if (request["type"] != "float32")
    graph = bench::retyped(graph, request["type"] == "int8" ? DataType::int8 : DataType::float16);
  const TensorInfo input = graph.ports(LayerKind::input)[0].info;
  std::mt19937 random(1);
  const Tensor<float> image = networks::seeded_tensor(input.shape, 1, random);
  return {std::move(graph), {bench::converted(image, input.type, input.quantization)}};
}

/// A case that is ready to run on a device, and has run once.
class Session {
 public:
  Session(const OpenCL& gpu, const Case& subject, bool resident)
      : gpu_(gpu), execution_(compile(subject.graph, {backend(gpu)})) {
    for (std::size_t index = 0; index < subject.inputs.size(); ++index) {
      if (resident) execution_.bind_input(index, inputs_.emplace_back(gpu.upload(subject.inputs[index])));
      if (!resident) execution_.bind_input(index, subject.inputs[index]);
    }
    for (std::size_t index = 0; resident && index < execution_.outputs().size(); ++index)
      execution_.bind_output(index, outputs_.emplace_back(gpu.allocate(execution_.outputs()[index].info)));
    execution_.run();
    gpu.wait();
  }

  Execution& execution() { return execution_; }

  AnyTensor output(std::size_t index) const {
    return outputs_.empty() ? AnyTensor(execution_.output(index)) : gpu_.download(outputs_[index]);
  }

  /// Runs that stay on the device are enqueued back to back, and waited for together.
  double seconds(int runs) {
    if (!outputs_.empty()) {
      const auto run_all = [&] {
        for (int run = 0; run < runs; ++run) execution_.run();
        gpu_.wait();
      };
      return seconds_of(run_all) / runs;
    }
    std::vector<double> times(runs);
    for (double& time : times) time = seconds_of([&] { execution_.run(); });
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
  }

 private:
  OpenCL gpu_;
  Execution execution_;
  std::vector<AnyDeviceTensor> inputs_;
  std::vector<AnyDeviceTensor> outputs_;
};

#ifndef WEFT_RELEASED
/// An estimate is a sum of costs, each times a count. So with one cost at 1 and the others at 0, it is that
/// count.
void record_trials(detail::Runtime& runtime, const std::string& path) {
  using Costs = std::array<double, sizeof(detail::DeviceCosts) / sizeof(double)>;
  runtime.on_timed = [&runtime, path](const std::string& problem, const std::string& variant,
                                      double microseconds, FunctionRef<double()> estimate) {
    const detail::DeviceCosts fitted = std::exchange(runtime.costs, {});
    const double base = estimate();
    Costs counts{};
    for (std::size_t index = 0; index < counts.size(); ++index) {
      Costs unit{};
      unit[index] = 1;
      runtime.costs = std::bit_cast<detail::DeviceCosts>(unit);
      counts[index] = estimate() - base;
    }
    runtime.costs = fitted;
    std::ofstream(path, std::ios::app) << Json{problem, variant, microseconds, counts} << '\n';
  };
}
#endif

class Server {
 public:
  explicit Server(const char* cache_dir)
      : options_{.cache_dir = cache_dir},
        gpu_(options_),
        profiled_(cl::CommandQueue(gpu_.context(), gpu_.device().handle, CL_QUEUE_PROFILING_ENABLE),
                  options_) {}

  Json answer(const Json& request) {
    if (request.contains("open")) return open(request);
    if (request.contains("time")) return {{"seconds", session_.value().seconds(request["time"])}};
    if (request.contains("save")) return {{"files", save_outputs(request["save"])}};
    if (request.contains("profile")) return profile();
#ifndef WEFT_RELEASED
    if (request.contains("check")) return {{"share", error_against_cpu()}};
#endif
    detail::fail("found the request ", request.dump(), ", expected one that gpu_runner.cpp lists");
  }

 private:
  Json open(const Json& request) {
    session_.reset();
    const Case& subject = case_.emplace(read_case(request));
    const bool resident = request.value("resident", false);
    OpenCL gpu = gpu_;
    double tuning_seconds = 0;
    if (request.contains("tune")) {
      OpenCLOptions tuned{.cache_dir = options_.cache_dir};
      tuned.tuner = {.mode = TuningMode::update, .level = request["tune"].get<TuningLevel>()};
      const OpenCL tuning(profiled_.queue(), tuned);
#ifndef WEFT_RELEASED
      if (request.contains("record")) record_trials(tuning.runtime(), request["record"]);
#endif
      tuning_seconds = seconds_of([&] { Session(tuning, subject, resident); });
      tuned.tuner.mode = TuningMode::use;
      gpu = OpenCL(gpu_.queue(), tuned);
    }
    const int programs = gpu.programs_built() + gpu.programs_loaded();
    const double first_result = seconds_of([&] { session_.emplace(gpu, subject, resident); });
    return {{"first_result", first_result},
            {"tuning", tuning_seconds},
            {"programs", gpu.programs_built() + gpu.programs_loaded() - programs},
            {"device", gpu.device().name},
            {"call_seconds", 0}};
  }

  std::vector<std::string> save_outputs(const std::string& folder) {
    std::vector<std::string> files;
    for (std::size_t index = 0; index < session_.value().execution().outputs().size(); ++index) {
      files.push_back(detail::text(folder, "/output_", index, ".npy"));
      save_npy(files.back(), session_.value().output(index));
    }
    return files;
  }

  Json profile() {
    Session session(profiled_, case_.value(), true);
    const std::size_t launches = detail::CommandStream::events_of([&] { session.execution().run(); }).size();
    Json layers = Json::array();
    for (const LayerProfile& row : session.execution().profile())
      layers.push_back({row.op, row.shapes, row.variant, row.milliseconds * 1e3});
    return {{"launches", launches}, {"layers", layers}};
  }

#ifndef WEFT_RELEASED
  double error_against_cpu() {
    const Case& subject = case_.value();
    Execution expected(compile(subject.graph, {backend(Cpu({.threads = available_threads()}))}));
    for (std::size_t index = 0; index < subject.inputs.size(); ++index)
      expected.bind_input(index, subject.inputs[index]);
    expected.run();
    return bench::error_of(session_.value().output(0), expected.output(0));
  }
#endif

  OpenCLOptions options_;
  OpenCL gpu_;
  OpenCL profiled_;
  std::optional<Case> case_;
  std::optional<Session> session_;
};

}  // namespace

int main(int argc, char** argv) try {
  detail::require(argc == 3, "usage: gpu_runner CACHE_DIR THREADS");
  Server server(argv[1]);
  for (std::string line; std::getline(std::cin, line);) {
    try {
      std::cout << server.answer(Json::parse(line)) << std::endl;
    } catch (const Error& error) {
      std::cout << Json{{"error", error.what()}} << std::endl;
    }
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
