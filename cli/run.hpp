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
#include "cli/labels.hpp"
#include "cli/session.hpp"
#include "cli/summary.hpp"

namespace weft::cli {

inline std::string format_outputs(Execution& execution) {
  constexpr std::size_t shown = 6;
  TextTable table({{"Output", flush_right}, {"Name"}, {"Tensor"}, {"Values"}});
  for (std::size_t index = 0; const Port& port : execution.outputs()) {
    const std::vector<float> values = real_values(execution.output(index));
    std::string list;
    for (std::size_t value = 0; value < std::min(values.size(), shown); ++value)
      list += fixed(values[value], 4) + ' ';
    table.add_row({text(index++), port.name, text(port.info), list + (values.size() > shown ? "..." : "")});
  }
  return table.str();
}

inline void create_folder(const std::string& path) {
  std::error_code error;
  std::filesystem::create_directories(utf8_path(path), error);
  detail::require<FileError>(!error, "cannot create the folder ", path, ": ", error.message());
}

inline std::vector<std::string> labels_for(const Graph& graph, const Options& options) {
  if (options.labels.empty()) return {};
  const std::vector<Port> outputs = graph.ports(LayerKind::output);
  return load_labels(options.labels, outputs.empty() ? 0 : outputs.front().info.shape.size());
}

/// What `weft run` prints, before and after the timing summary.
struct RunReport {
  std::string results;
  std::vector<LayerProfile> layers;
};

/// Every file is read before the model is compiled, so that a mistake costs no wait.
inline RunReport run_model(const Options& options) {
  const Span whole(SpanLayer::application, SpanPhase::overall, options.file);
  Progress progress;
  Graph graph = load_model(options);
  const std::vector<AnyTensor> inputs = make_inputs(graph, options);
  const std::vector<std::string> labels = labels_for(graph, options);
  if (!options.output_dir.empty()) create_folder(options.output_dir);
  progress.show("Compiling");
  std::optional<Session> session(std::in_place, std::move(graph), open_backends(options), inputs, options);
  Execution& execution = session->execution;

  RunReport report;
  const int runs = std::max(options.runs, 1);
  for (int run = 0; run < runs; ++run) {
    progress.show(static_cast<double>(run) / runs, "Running");
    const Span span(SpanLayer::application, SpanPhase::execution, "inference");
    if (options.profile && run + 1 == runs) {
      report.layers = execution.profile();
    } else {
      execution.run();
    }
  }
  {
    const Span span(SpanLayer::application, SpanPhase::results, "report the outputs");
    for (std::size_t index = 0; !options.output_dir.empty() && index < execution.outputs().size(); ++index) {
      save_npy(utf8_path(options.output_dir) / text("output_", index, ".npy"), execution.output(index));
    }
    report.results =
        labels.empty() ? format_outputs(execution) : format_top_classes(execution.output(0), labels);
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
    print("\n");
    print_summary(summarize(trace), options);
    print("\n" + format_layers(report.layers));
  } else if (trace.dropped_span_count() > 0) {
    warn(text("the trace is full, and lacks its last ", trace.dropped_span_count(), " spans"));
  }
  if (!options.trace.empty()) save_trace(utf8_path(options.trace), trace);
}

}  // namespace weft::cli
