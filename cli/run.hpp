#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "cli/hardware.hpp"
#include "cli/inputs.hpp"
#include "cli/run/profile.hpp"
#include "cli/run/results.hpp"
#include "cli/session.hpp"
#include "cli/summary.hpp"

namespace weft::cli {

inline void create_folder(const std::string& path) {
  std::error_code error;
  std::filesystem::create_directories(utf8_path(path), error);
  detail::require<FileError>(!error, "cannot create the folder ", path, ": ", error.message());
}

/// What `weft run` prints, before and after the timing summary.
struct RunReport {
  std::string results;
  RunProfile profile;
};

/// Every file is read before the model is compiled, so that a mistake costs no wait.
inline RunReport run_model(const Options& options) {
  const Span whole(SpanLayer::application, SpanPhase::overall, options.file);
  Progress progress;
  RunReport report;
  RunProfile& profile = report.profile;
  const Stopwatch loading;
  Graph graph = load_model(options);
  profile.load_ms = loading.milliseconds();
  const std::vector<AnyTensor> inputs = make_inputs(graph, options);
  Results results(graph, options);
  if (!options.output_dir.empty()) create_folder(options.output_dir);
  progress.show("Compiling");
  const Stopwatch compiling;
  std::optional<Session> session(std::in_place, std::move(graph), open_backends(options), inputs, options);
  Execution& execution = session->execution;
  profile.compile_ms = compiling.milliseconds();

  const int runs = profile.runs = std::max(options.runs, 1);
  for (int run = 0; run < runs; ++run) {
    progress.show(static_cast<double>(run) / runs, "Running");
    const Span span(SpanLayer::application, SpanPhase::execution, "inference");
    const Stopwatch running;
    if (options.profile && run + 1 == runs) {
      profile.layers = execution.profile();
    } else {
      execution.run();
    }
    profile.last_run_ms = running.milliseconds();
    if (run == 0) profile.first_run_ms = profile.last_run_ms;
  }
  {
    const Span span(SpanLayer::application, SpanPhase::results, "report the outputs");
    for (std::size_t index = 0; !options.output_dir.empty() && index < execution.outputs().size(); ++index) {
      save_npy(utf8_path(options.output_dir) / text("output_", index, ".npy"), execution.output(index));
    }
    report.results = results.report(execution);
  }
  const Span span(SpanLayer::runtime, SpanPhase::termination, "free the model");
  session.reset();
  return report;
}

inline void run_command(const Options& options) {
  std::optional<Recorder> recorder;
  if (options.profile || !options.trace.empty()) recorder.emplace();
  const RunReport report = run_model(options);
  const Trace trace = recorder ? recorder->stop() : Trace();
  print(report.results);
  if (options.profile) {
    print("\n" + format_overview(report.profile) + "\n");
    print_summary(summarize(trace), options);
    print("\n" + format_layers(report.profile.layers));
  } else if (trace.dropped_span_count() > 0) {
    warn(text("the trace is full, and lacks its last ", trace.dropped_span_count(), " spans"));
  }
  if (!options.trace.empty()) save_trace(utf8_path(options.trace), trace);
}

}  // namespace weft::cli
