#pragma once

// The opening of `weft run --profile`: where the time went, in a screenful.

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <string>
#include <vector>

#include "cli/console.hpp"
#include "cli/labels.hpp"
#include "weft/profile/layer_table.hpp"

namespace weft::cli {

struct RunProfile {
  double load_ms = 0;
  double compile_ms = 0;
  double first_run_ms = 0;
  double last_run_ms = 0;
  int runs = 1;
  /// Of the last run.
  std::vector<LayerProfile> layers;

  std::string share_of(double milliseconds) const {
    const auto add = [](double sum, const LayerProfile& layer) { return sum + layer.milliseconds; };
    return percentage(milliseconds, std::accumulate(layers.begin(), layers.end(), 0.0, add));
  }
};

inline std::string format_steps(const RunProfile& profile) {
  TextTable table({{"Step"}, {"ms", flush_right}, {""}});
  table.add_row({"Load", fixed(profile.load_ms, 3)});
  table.add_row({"Compile", fixed(profile.compile_ms, 3)});
  table.add_row({"First run", fixed(profile.first_run_ms, 3),
                 profile.runs == 1 ? "with cold caches; --runs 10 profiles a warm one" : ""});
  if (profile.runs > 1)
    table.add_row({text("Run ", profile.runs), fixed(profile.last_run_ms, 3), "whose layers follow"});
  return table.str();
}

inline std::string format_operator_totals(const RunProfile& profile) {
  struct Total {
    std::string op;
    std::string backend;
    std::size_t layers = 0;
    double milliseconds = 0;
  };
  std::vector<Total> totals;
  for (const LayerProfile& layer : profile.layers) {
    const auto is_its = [&](const Total& total) {
      return total.op == layer.op && total.backend == layer.backend;
    };
    auto total = std::find_if(totals.begin(), totals.end(), is_its);
    if (total == totals.end()) total = totals.insert(total, {layer.op, layer.backend});
    ++total->layers;
    total->milliseconds += layer.milliseconds;
  }
  std::stable_sort(totals.begin(), totals.end(),
                   [](const Total& a, const Total& b) { return a.milliseconds > b.milliseconds; });
  TextTable table(
      {{"By operator"}, {"Backend"}, {"Layers", flush_right}, {"ms", flush_right}, {"Share", flush_right}});
  for (const auto& [op, backend, layers, milliseconds] : totals)
    table.add_row({op, backend, text(layers), fixed(milliseconds, 3), profile.share_of(milliseconds)});
  return table.str();
}

/// A layer's number is that of its row in the table of all layers.
inline std::string format_slowest_layers(const RunProfile& profile) {
  constexpr std::size_t shown = 10;
  std::vector<float> times;
  for (const LayerProfile& layer : profile.layers) times.push_back(static_cast<float>(layer.milliseconds));
  TextTable table({{"Slowest layers"},
                   {"#", flush_right},
                   {"ms", flush_right},
                   {"Share", flush_right},
                   {"Shapes"},
                   {"Name"}});
  for (const std::size_t index : places_of_greatest(times, shown)) {
    const LayerProfile& layer = profile.layers[index];
    table.add_row({layer.op, text(index), fixed(layer.milliseconds, 3), profile.share_of(layer.milliseconds),
                   layer.shapes, detail::short_layer_name(layer.name)});
  }
  return table.str();
}

inline std::string format_overview(const RunProfile& profile) {
  return text(format_steps(profile), '\n', format_operator_totals(profile), '\n',
              format_slowest_layers(profile));
}

}  // namespace weft::cli
