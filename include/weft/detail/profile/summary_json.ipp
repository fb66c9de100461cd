#pragma once

#include <nlohmann/json.hpp>

#include "weft/detail/profile/chrome.hpp"
#include "weft/detail/profile/summary_cells.hpp"
#include "weft/profile/summary_json.hpp"

namespace weft::inline v1 {

namespace detail::tracing {

inline constexpr int summary_json_version = 1;

inline nlohmann::json cell_json(Cell cell) { return cell ? nlohmann::json(*cell) : nlohmann::json(); }

inline std::string row_code(SpanLayer row) {
  return std::string(row == total_row ? "LT" : layer_codes[index_of(row)]);
}
inline std::string column_code(SpanPhase column) { return std::string(phase_codes[index_of(column)]); }

/// Phase, then layer. The warm-up and the benchmark each hold the phases of execution in turn.
inline nlohmann::json times_json(const TableData& table, bool total) {
  nlohmann::json times;
  for_each_cell([&](SpanLayer row, SpanPhase column) {
    const auto store = [&](nlohmann::json& phases, const Timings& timings) {
      phases[column_code(column)][row_code(row)] = cell_json(milliseconds_in(timings, total, row, column));
    };
    store(times, table.all);
    if (table.stages.empty() || main_phase(column) != SpanPhase::execution) return;
    store(times["PWU"], table.stages.front());
    store(times["PBM"], table.stages.back());
  });
  return times;
}

/// The cells that the text shows, where `PEO` is the Compute column and `PEp` the percentage.
inline nlohmann::json shown_json(const SummaryCells& cells) {
  nlohmann::json shown;
  for_each_cell([&](SpanLayer row, SpanPhase column) {
    if (column == SpanPhase::transformation) return;
    const std::string code = column == SpanPhase::compute ? "PEO" : column_code(column);
    shown[row_code(row) + '_' + code] = cell_json(cells.at(row, column));
  });
  for (const SpanLayer row : summary_layers) shown[row_code(row) + "_PEp"] = cell_json(cells.percentage(row));
  return shown;
}

}  // namespace detail::tracing

WEFT_BODY std::string format_summary_json(const TimingTable& table, SummaryOptions options) {
  const detail::tracing::TableData& data = table.data();
  const std::size_t warm_up = data.stages.empty() ? 0 : data.stages.front().executions;
  const std::size_t benchmark = data.stages.empty() ? 0 : data.stages.back().executions;
  nlohmann::json object;
  object["version"] = detail::tracing::summary_json_version;
  object["starting_mark"] = data.heading;
  object["times"] = detail::tracing::times_json(data, true);
  object["self_times"] = detail::tracing::times_json(data, false);
  object["template_inputs"] = detail::tracing::shown_json({data, options});
  object["execution_counts"] = {
      {"PO", data.all.executions - warm_up - benchmark}, {"PWU", warm_up}, {"PBM", benchmark}};
  return detail::tracing::dump_json(object, 2);
}

}  // namespace weft::inline v1
