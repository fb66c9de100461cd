#pragma once

#include "weft/detail/profile/columns.hpp"
#include "weft/detail/profile/summary_cells.hpp"
#include "weft/profile/summary_text.hpp"

namespace weft::inline v1 {

namespace detail::tracing {

inline std::string cell_text(Cell cell) {
  if (!cell) return "n/a";
  const std::string digits = fixed(*cell, 2);
  return digits == "0.00" ? "-" : digits;
}

/// Appends text so that it ends in the given column, or later if the line is already too long.
inline void append_ending_at(std::string& line, std::size_t column, std::string_view text) {
  const std::size_t used = line.size() + text.size();
  line.append(used < column ? column - used : 1, ' ').append(text);
}

struct SummaryColumn {
  SpanPhase phase;
  std::size_t end;
};

inline std::string phases_row(const SummaryCells& cells, SpanLayer row) {
  constexpr std::array<SummaryColumn, 9> columns{{{SpanPhase::initialization, 28},
                                                  {SpanPhase::preparation, 42},
                                                  {SpanPhase::compilation, 56},
                                                  {SpanPhase::io, 70},
                                                  {SpanPhase::compute, 84},
                                                  {SpanPhase::results, 97},
                                                  {SpanPhase::execution, 111},
                                                  {SpanPhase::termination, 125},
                                                  {SpanPhase::overall, 138}}};
  std::string line(row_titles[index_of(row)]);
  for (const auto& [phase, end] : columns) {
    append_ending_at(line, end, cell_text(cells.at(row, phase)));
    if (row == total_row || (row == SpanLayer::application && phase == SpanPhase::overall)) line += '*';
  }
  return line + '\n';
}

inline constexpr std::size_t phases_width = 139;
inline constexpr std::size_t execution_width = 80;

inline std::string execution_row(const SummaryCells& cells, SpanLayer row) {
  constexpr std::array<SummaryColumn, 4> columns{
      {{SpanPhase::io, 25}, {SpanPhase::compute, 39}, {SpanPhase::results, 52}, {SpanPhase::execution, 66}}};
  std::string line(row_titles[index_of(row)]);
  for (const auto& [phase, end] : columns) {
    append_ending_at(line, end, cell_text(cells.at(row, phase)));
    if (row == total_row && phase != SpanPhase::execution) line += '*';
  }
  const std::string share = row == total_row ? "100" : cell_text(cells.percentage(row));
  append_ending_at(line, execution_width, share == "-" ? share : share + '%');
  return line + '\n';
}

// clang-format off
inline constexpr std::string_view phases_heads =
    "                                                           ----------------------------------------------------\n"
    "              Initialization   Preparation   Compilation           I/O       Compute      Results     Ex. total   Termination        Total\n"
    "              --------------   -----------   -----------   -----------  ------------  -----------   -----------   -----------   ----------\n";
inline constexpr std::string_view execution_heads =
    "              ------------------------------------------------------------------\n"
    "                      I/O       Compute      Results         Total    Percentage\n"
    "              -----------  ------------  -----------   -----------   -----------\n";
// clang-format on

inline std::string summary_page(const TableData& table, SummaryOptions options) {
  constexpr std::size_t execution_title_end = 111;
  const SummaryCells cells(table, options);
  const bool narrow = options.per_execution;
  const std::string rule = std::string(narrow ? execution_width : phases_width, '=') + '\n';
  const auto row = narrow ? execution_row : phases_row;

  std::string title =
      text("NNAPI timing summary (", options.total_times ? "total time" : "self-times", ", ms wall-clock)");
  append_ending_at(title, narrow ? execution_width : execution_title_end,
                   cells.shows_benchmark() ? "Benchmark" : "Execution");
  std::string page = table.heading.empty() ? "" : table.heading + "\n\n";
  page += text(rule, title, '\n', narrow ? execution_heads : phases_heads);
  for (const SpanLayer layer : summary_layers) {
    if (cells.has_row(layer)) page += row(cells, layer);
  }
  return page + text('\n', row(cells, total_row), rule,
                     "* This total ignores missing (n/a) values and thus is not necessarily consistent",
                     narrow ? "\n  " : " ", "with the rest of the numbers\n");
}

}  // namespace detail::tracing

WEFT_BODY std::string format_summary(const TimingTable& table, SummaryOptions options) {
  return detail::tracing::summary_page(table.data(), options);
}

WEFT_BODY std::string format_summary(const TimingSummary& summary, SummaryOptions options) {
  std::string pages;
  for (const TimingTable& table : summary.tables) pages += format_summary(table, options);
  return pages;
}

}  // namespace weft::inline v1
