// weft's side of the comparisons with peers: `weft_runner THREADS`. It answers each line of JSON with one.
//
//     {"open": MODEL, "inputs": [NPY...]}    loads a model and runs it once
//     {"time": RUNS}                         the median seconds of a run from host input to host output
//     {"save": FOLDER}                       writes the outputs, and names their files
//     {"peak": "float32" or "int8"}          the operations per second that the cores can do at most
//     {"bandwidth": BYTES}                   the bytes per second of a copy that touches this many

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <iostream>
#include <optional>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "support/machine.hpp"
#include "weft/graph.hpp"
#include "weft/graph/backends/cpu.hpp"
#include "weft/io/npy.hpp"
#include "weft/model.hpp"

namespace {

using Clock = std::chrono::steady_clock;
using Json = nlohmann::json;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

long resident_bytes() {
  long total = 0;
  long resident = 0;
  std::ifstream("/proc/self/statm") >> total >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

class Server {
 public:
  explicit Server(int threads) : threads_(threads), cpu_(weft::CpuOptions{.threads = threads}) {}

  Json answer(const Json& request) {
    if (request.contains("open")) return open(request);
    if (request.contains("time")) return {{"seconds", median_time(request["time"])}};
    if (request.contains("save")) return {{"files", save_outputs(request["save"])}};
    if (request.contains("bandwidth"))
      return {{"rate", weft::bench::copy_bandwidth(cpu_, request["bandwidth"])}};
    const auto type = request.at("peak") == "int8" ? weft::DataType::int8 : weft::DataType::float32;
    return {{"rate", weft::bench::arithmetic_peak(cpu_, type)}};
  }

 private:
  Json open(const Json& request) {
    execution_.reset();
    inputs_.clear();
    for (const std::string path : request["inputs"]) inputs_.push_back(weft::load_npy(path));
    const std::string model = request["open"];

    const long resident = resident_bytes();
    const auto start = Clock::now();
    const weft::Cpu& cpu = cpu_ = weft::Cpu({.threads = threads_});
    const weft::CompileOptions options{.dynamic_quantization = request.value("dynamic_quantization", false)};
    const weft::Network network = weft::compile(weft::load_model(model), {weft::backend(cpu)}, options);
    weft::Execution& execution = execution_.emplace(network);
    for (std::size_t index = 0; index < inputs_.size(); ++index) execution.bind_input(index, inputs_[index]);
    execution.run();
    outputs_ = network.outputs().size();
    return {{"first_result", seconds_since(start)},
            {"memory", resident_bytes() - resident},
            {"call_seconds", 0},
            {"isa", to_string(cpu.isa())}};
  }

  double median_time(int runs) {
    weft::Execution& execution = execution_.value();
    std::vector<double> times(runs);
    for (double& time : times) {
      const auto start = Clock::now();
      execution.run();
      time = seconds_since(start);
    }
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
  }

  std::vector<std::string> save_outputs(const std::string& folder) {
    std::vector<std::string> files;
    for (std::size_t index = 0; index < outputs_; ++index) {
      files.push_back(weft::detail::text(folder, "/output_", index, ".npy"));
      weft::save_npy(files.back(), execution_.value().output(index));
    }
    return files;
  }

  int threads_;
  weft::Cpu cpu_;
  std::vector<weft::AnyTensor> inputs_;
  std::optional<weft::Execution> execution_;
  std::size_t outputs_ = 0;
};

}  // namespace

int main(int argc, char** argv) try {
  weft::detail::require(argc == 2, "usage: weft_runner THREADS");
  Server server(std::stoi(argv[1]));
  for (std::string line; std::getline(std::cin, line);) {
    try {
      std::cout << server.answer(Json::parse(line)) << std::endl;
    } catch (const weft::Error& error) {
      std::cout << Json{{"error", error.what()}} << std::endl;
    }
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
