// Runs a model on a sequence of inputs, in one execution, for the tests that have an oracle in Python.
//
//     replay MODEL BACKENDS SIGNATURE FOLDER...
//     replay --each BACKENDS FOLDER...
//
// Each folder is one run. It holds NAME.npy for each input, by name or else by position, and receives
// output_N.npy. With --each, it also holds a model of its own, and receives refusal.txt if that fails.

#include <cstdio>
#include <filesystem>
#include <string>
#include <vector>

#include "untrusted_model.hpp"
#include "weft/graph.hpp"
#include "weft/graph/backends/cpu.hpp"
#include "weft/graph/backends/opencl.hpp"
#include "weft/graph/backends/reference.hpp"
#include "weft/io/npy.hpp"
#include "weft/model.hpp"

namespace weft::test::replay {

Backends open_backends(const std::string& list) {
  Backends backends;
  if (list.starts_with("opencl")) backends.push_back(backend(OpenCL()));
  if (list.ends_with("cpu")) backends.push_back(backend(Cpu()));
  if (list == "reference") backends.push_back(backend(Reference{}));
  return backends;
}

void run(Execution& execution, const std::filesystem::path& folder) {
  std::vector<AnyTensor> inputs;
  for (const Port& port : execution.inputs()) {
    const std::size_t position = inputs.size();
    const std::filesystem::path named = folder / (port.name + ".npy");
    const bool is_named = std::filesystem::exists(named);
    inputs.push_back(load_npy(is_named ? named : folder / detail::text("input_", position, ".npy")));
    execution.bind_input(is_named ? PortKey(port.name) : PortKey(position), inputs.back());
  }
  execution.run();
  for (std::size_t position = 0; position < execution.outputs().size(); ++position)
    save_npy(folder / detail::text("output_", position, ".npy"), execution.output(position));
}

void run_own_model(const Backends& backends, const std::filesystem::path& folder) {
  const TightLimits tight(1 << 20);
  try {
    Execution execution(compile(load_model(folder / "model"), backends));
    run(execution, folder);
  } catch (const Error& error) {
    detail::write_file(folder / "refusal.txt", error.what());
  }
}

}  // namespace weft::test::replay

int main(int count, char** arguments) {
  using namespace weft;
  try {
    const Backends backends = test::replay::open_backends(arguments[2]);
    if (std::string(arguments[1]) == "--each") {
      for (int turn = 3; turn < count; ++turn) test::replay::run_own_model(backends, arguments[turn]);
      return 0;
    }
    Execution execution(compile(load_model(arguments[1], {.signature = arguments[3]}), backends));
    for (int turn = 4; turn < count; ++turn) test::replay::run(execution, arguments[turn]);
  } catch (const Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
