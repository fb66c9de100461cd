#pragma once

#include <string>
#include <utility>
#include <vector>

#include <nlohmann/json.hpp>

#include "cli/hardware.hpp"
#include "cli/inputs.hpp"
#include "cli/session.hpp"
#include "weft/detail/profile/chrome.hpp"

namespace weft::cli {

struct BenchReport {
  RunTimes times;
  double first_result_ms;
  Network network;
};

inline BenchReport bench_model(const Options& options) {
  Progress progress;
  const Stopwatch loading;
  Graph graph = load_model(options);
  const double load_ms = loading.milliseconds();
  const std::vector<AnyTensor> inputs = make_inputs(graph, options);

  progress.show("Compiling");
  const Stopwatch starting;
  Session session(std::move(graph), open_backends(options), inputs, options);
  session.execution.run();
  const double first_result_ms = load_ms + starting.milliseconds();
  return {time_runs(session.execution, options.runs, progress), first_result_ms, session.network};
}

inline void bench_command(const Options& options) {
  const auto [times, first_result_ms, network] = bench_model(options);
  std::string names;
  for (const auto& backend : network.backends()) names += text(names.empty() ? "" : ",", backend->name());
  const std::string device = network.backends().front()->description();
  if (options.json) {
    const nlohmann::json object{{"median_ms", times.median_ms},
                                {"min_ms", times.min_ms},
                                {"runs", times.runs},
                                {"first_result_ms", first_result_ms},
                                {"peak_arena_bytes", network.arena_bytes()},
                                {"backend", names},
                                {"device", device},
                                {"isa", to_string(available_isas().back())},
                                {"threads", options.threads},
                                {"layers_on_fallback", network.layers_on_fallback()}};
    return print(detail::tracing::dump_json(object) + '\n');
  }
  TextTable table({{"Backend"}, {text(names, " (", device, ')')}});
  table.add_row({"Median", text(fixed(times.median_ms, 3), " ms, of ", times.runs, " runs")});
  table.add_row({"Minimum", fixed(times.min_ms, 3) + " ms"});
  table.add_row({"First result", fixed(first_result_ms, 1) + " ms after opening the model"});
  table.add_row({"Arena", mebibytes(network.arena_bytes())});
  table.add_row({"Layers on a fallback", text(network.layers_on_fallback())});
  print(table.str());
}

}  // namespace weft::cli
