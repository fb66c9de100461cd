#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include "cli/hardware.hpp"
#include "cli/inputs.hpp"
#include "cli/labels.hpp"
#include "cli/session.hpp"
#include "networks/mobilenet_v2.hpp"
#include "weft/graph/backends/reference.hpp"

namespace weft::cli {

/// The largest difference as a part of the largest expected magnitude. It is NaN if any value is.
inline double relative_error(const std::vector<float>& found, const std::vector<float>& expected) {
  double difference = 0;
  double magnitude = 0;
  for (std::size_t index = 0; index < expected.size(); ++index) {
    const double gap = std::abs(found[index] - expected[index]);
    if (std::isnan(gap)) return gap;
    difference = std::max(difference, gap);
    magnitude = std::max<double>(magnitude, std::abs(expected[index]));
  }
  return difference / magnitude;
}

/// Adds a row for each backend, and returns whether all of them agree with the reference.
inline bool compare_backends(Graph graph, Options options, TextTable& table) {
  constexpr double tolerance = 1e-4;
  constexpr int error_decimals = 7;
  const std::vector<AnyTensor> inputs = make_inputs(graph, options);
  Progress progress;
  progress.show("Running the reference");
  Session reference(graph, {backend(Reference{})}, inputs, options);
  const Stopwatch slow;
  reference.execution.run();
  table.add_row({"reference", "plain loops, run once", "", fixed(slow.milliseconds(), 2)});
  const std::vector<float> expected = real_values(reference.execution.output(0));

  bool all_agree = true;
  for (const std::string& name : std::exchange(options.backends, {})) {
    if (name == Reference::name) continue;
    progress.show("Compiling for " + name);
    options.backends = {name};
    const Stopwatch starting;
    Session session(graph, open_backends(options), inputs, options);
    session.execution.run();
    const double first_result_ms = starting.milliseconds();
    const double median_ms = time_runs(session.execution, 0, progress).median_ms;
    const double error = relative_error(real_values(session.execution.output(0)), expected);
    all_agree = all_agree && error <= tolerance;
    table.add_row({name, session.network.backends().front()->description(), fixed(first_result_ms, 1),
                   fixed(median_ms, 2), fixed(error, error_decimals), error <= tolerance ? "ok" : "WRONG"});
  }
  return all_agree;
}

inline void demo_command(Options options) {
  const bool lacks_opencl = options.backends.empty() && options.device.empty() && OpenCL::devices().empty();
  if (options.backends.empty()) options.backends = {"cpu", "opencl"};
  if (lacks_opencl) options.backends.pop_back();
  print(
      "MobileNetV2's layers with seeded weights (it classifies nothing), on one float32 224x224 image.\n\n");
  TextTable table({{"Backend"},
                   {"Device"},
                   {"First result, ms", flush_right},
                   {"Median, ms", flush_right},
                   {"Error", flush_right},
                   {"Check"}});
  const bool all_agree = compare_backends(networks::mobilenet_v2(networks::seeded_weights()), options, table);
  if (lacks_opencl) table.add_row({"opencl", "no device"});
  print(table.str() + "\nThe error is the largest difference from the reference, over the largest output.\n");
  detail::require<Error>(all_agree, "a backend's output differs from the reference's");
}

}  // namespace weft::cli
