#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include "cli/hardware.hpp"
#include "cli/inputs.hpp"
#include "cli/session.hpp"

namespace weft::cli {

inline TuningLevel tuning_level(const std::string& name) {
  const auto& names = detail::tuning_levels;
  return static_cast<TuningLevel>(std::find(names.begin(), names.end(), name) - names.begin());
}

/// Measures the kernels of each layer that has no stored result of this level, and returns how many it did.
/// Results are saved as they come, so an interrupted search goes on where it stopped.
inline std::size_t tune_layers(const Graph& graph, const Options& options, const std::filesystem::path& file,
                               Progress& progress) {
  const Tuning tuning = load_tuning(file);
  std::size_t problems = 0;
  const auto on_progress = [&](const TuningProgress& search) {
    if (search.candidates_done == 1) {
      ++problems;
      save_tuning(tuning, file);
    }
    progress.show(static_cast<double>(search.candidates_done) / static_cast<double>(search.candidates),
                  text("Layer shape ", problems, ": ", search.problem));
  };
  const TunerOptions tuner{tuning, TuningMode::update, tuning_level(options.level), on_progress};
  const Session planned(graph, open_backends(options, tuner), {}, options);
  save_tuning(tuning, file);
  return problems;
}

inline std::string tune_model(const Options& options) {
  const std::filesystem::path file = tuning_path(cache_folder(options));
  Graph graph = load_model(options);
  const std::vector<AnyTensor> inputs = make_inputs(graph, options);
  Progress progress;
  const auto median_with = [&](const Tuning& tuning) {
    progress.show("Compiling");
    Session session(graph, open_backends(options, TunerOptions{.tuning = tuning}), inputs, options);
    return fixed(time_runs(session.execution, 0, progress).median_ms, 3) + " ms";
  };
  progress.show("Compiling");
  const std::size_t problems = tune_layers(graph, options, file, progress);
  TextTable table({{"Measured"}, {text(problems, " new layer shapes, at the level ", options.level)}});
  table.add_row({"Untuned", median_with({})});
  table.add_row({"Tuned", median_with(load_tuning(file))});
  table.add_row({"Stored in", detail::path_text(file)});
  return table.str();
}

inline void tune_command(Options options) {
  if (options.backends.empty()) options.backends = {"opencl"};
  detail::require(std::count(options.backends.begin(), options.backends.end(), "opencl") > 0,
                  "only OpenCL kernels are tuned, and --backend does not name opencl");
  detail::require(!cache_folder(options).empty(), "there is no folder for the results; pass --cache-dir");
  print(tune_model(options));
}

}  // namespace weft::cli
