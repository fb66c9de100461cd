#pragma once

#include <utility>

#include "cli/console.hpp"
#include "cli/options.hpp"
#include "weft/profile.hpp"

namespace weft::cli {

/// Prints a table at a time, because a long capture can have very many.
inline void print_summary(const TimingSummary& summary, const Options& options) {
  const SummaryOptions shown{.total_times = options.total_times, .per_execution = options.per_execution};
  for (const std::string& warning : summary.warnings) warn(warning);
  const char* separator = "[\n";
  for (const TimingTable& table : summary.tables) {
    print(options.json ? std::exchange(separator, ",\n") + format_summary_json(table, shown)
                       : format_summary(table, shown));
  }
  if (options.json) print("\n]\n");
}

inline TimingSummary summarize_file(const std::string& path) {
  Progress progress;
  progress.show("Reading the trace");
  return naming_file(path, [&] { return summarize(load_trace(utf8_path(path))); });
}

inline void summary_command(const Options& options) { print_summary(summarize_file(options.file), options); }

}  // namespace weft::cli
