#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "cli/console.hpp"
#include "cli/options.hpp"
#include "weft/detail/graph/port_index.hpp"
#include "weft/graph.hpp"
#include "weft/model.hpp"

namespace weft::cli {

class Stopwatch {
 public:
  double milliseconds() const {
    return std::chrono::duration<double, std::milli>(SpanClock::now() - start_).count();
  }

 private:
  SpanClock::time_point start_ = SpanClock::now();
};

inline Graph load_model(const Options& options) {
  const Span span(SpanLayer::runtime, SpanPhase::preparation, "load the model");
  Graph graph = naming_file(options.file, [&] {
    return weft::load_model(utf8_path(options.file), {.signature = options.signature});
  });
  const detail::PortIndex inputs(graph, LayerKind::input, "input");
  for (const NamedShape& shape : options.shapes)
    graph.resize_input(inputs.find(shape.input), Shape(shape.extents));
  return graph;
}

inline CompileOptions compile_options(const Options& options) {
  return {.fp16 = options.fp16, .dynamic_quantization = options.dynamic_quantization};
}

/// A compiled model with its inputs bound, and planned for their shapes.
struct Session {
  Session(Graph graph, Backends backends, std::span<const AnyTensor> inputs, const Options& options)
      : network(compile(std::move(graph), std::move(backends), compile_options(options))),
        execution(network) {
    for (std::size_t input = 0; input < inputs.size(); ++input)
      execution.bind_input(input, inputs[input].view());
    execution.prepare();
  }

  Network network;
  Execution execution;
};

struct RunTimes {
  std::size_t runs = 0;
  double median_ms = 0;
  double min_ms = 0;
};

/// Warms up, then times runs from host input to host output: so many, or with 0, those of about a second.
inline RunTimes time_runs(Execution& execution, int runs, Progress& progress) {
  constexpr double warm_up_ms = 100;
  constexpr double timed_ms = 1000;
  constexpr std::size_t fewest_runs = 3;
  progress.show("Warming up");
  for (const Stopwatch warm_up; warm_up.milliseconds() < warm_up_ms;) execution.run();

  std::vector<double> times;
  const Stopwatch total;
  const auto fraction = [&] {
    const auto done = static_cast<double>(times.size());
    return runs > 0 ? done / runs : std::min(total.milliseconds() / timed_ms, done / fewest_runs);
  };
  while (fraction() < 1) {
    progress.show(fraction(), "Timing");
    const Stopwatch run;
    execution.run();
    times.push_back(run.milliseconds());
  }
  std::sort(times.begin(), times.end());
  return {times.size(), (times[times.size() / 2] + times[(times.size() - 1) / 2]) / 2, times.front()};
}

}  // namespace weft::cli
