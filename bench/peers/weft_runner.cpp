// weft's side of compare_models.py, which keeps this process alive between its peers' turns.
//
//     weft_runner MODEL THREADS INPUT.npy...
//
// It prints one line of JSON after its first result. Then, for each number that it reads, it runs that many
// inferences from host input to host output, and prints their median time in seconds. For "float32" or
// "int8" it measures the peak operations per second.

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "support/machine.hpp"
#include "weft/graph.hpp"
#include "weft/graph/backends/cpu.hpp"
#include "weft/io/npy.hpp"
#include "weft/tflite.hpp"

namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

long resident_bytes() {
  long total = 0;
  long resident = 0;
  std::ifstream("/proc/self/statm") >> total >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

double median_time(weft::Execution& execution, int runs) {
  std::vector<double> times(runs);
  for (double& time : times) {
    const auto start = Clock::now();
    execution.run();
    time = seconds_since(start);
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

void serve(const std::string& model, int threads, const std::vector<weft::AnyTensor>& inputs) {
  const long resident = resident_bytes();
  const auto start = Clock::now();
  const weft::Cpu cpu({.threads = threads});
  weft::Execution execution(weft::compile(weft::load_tflite(model), {weft::backend(cpu)}));
  for (std::size_t index = 0; index < inputs.size(); ++index) execution.bind_input(index, inputs[index]);
  execution.run();
  const double first_result = seconds_since(start);
  std::cout << nlohmann::json{{"first_result", first_result},
                              {"memory", resident_bytes() - resident},
                              {"isa", to_string(cpu.isa())}}
            << std::endl;
  for (std::string request; std::cin >> request;) {
    if (request == "float32" || request == "int8") {
      std::cout << weft::bench::arithmetic_peak(
                       cpu, request == "int8" ? weft::DataType::int8 : weft::DataType::float32)
                << std::endl;
    } else {
      std::cout << median_time(execution, std::stoi(request)) << std::endl;
    }
  }
}

}  // namespace

int main(int argc, char** argv) try {
  weft::detail::require(argc >= 3, "usage: weft_runner MODEL THREADS INPUT.npy...");
  std::vector<weft::AnyTensor> inputs;
  for (int index = 3; index < argc; ++index) inputs.push_back(weft::load_npy(argv[index]));
  serve(argv[1], std::stoi(argv[2]), inputs);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
