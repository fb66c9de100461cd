#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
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
/// Results are saved as they come, so an interrupted search goes on where it stopped. It takes a run to plan
/// the layers whose sizes are data.
inline std::size_t tune_layers(const Graph& graph, std::span<const AnyTensor> inputs, const Options& options,
                               std::size_t layers, Progress& progress) {
  const std::filesystem::path file = tuning_path(cache_folder(options));
  const Tuning tuning = load_tuning(file);
  const auto watch = std::make_shared<LayerWatch>(LayerWatch{.total = layers});
  std::size_t problems = 0;
  const auto on_progress = [&](const TuningProgress& search) {
    if (search.candidates_done == 1) {
      ++problems;
      save_tuning(tuning, file);
    }
    watch->show(progress, "Tuning layer", text(", kernel ", search.candidates_done, '/', search.candidates));
  };
  const TunerOptions tuner{tuning, TuningMode::update, tuning_level(options.level), on_progress};
  Session(graph, open_backends(options, tuner, watch), inputs, options).execution.run();
  save_tuning(tuning, file);
  return problems;
}

inline std::string tune_model(const Options& options) {
  const std::filesystem::path file = tuning_path(cache_folder(options));
  Graph graph = load_model(options);
  const std::vector<AnyTensor> inputs = make_inputs(graph, options);
  Progress progress;
  std::size_t layers = 0;
  const auto median_with = [&](const Tuning& tuning) {
    const auto watch = std::make_shared<LayerWatch>();
    progress.show("Compiling");
    Session session(graph, open_backends(options, TunerOptions{.tuning = tuning}, watch), inputs, options);
    layers = watch->made;
    return fixed(time_runs(session.execution, 0, progress).median_ms, 3) + " ms";
  };
  const std::string untuned = median_with({});
  const std::size_t problems = tune_layers(graph, inputs, options, layers, progress);
  TextTable table({{"Measured"}, {text(problems, " new layer shapes, at the level ", options.level)}});
  table.add_row({"Untuned", untuned});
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
