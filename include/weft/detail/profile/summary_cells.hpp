#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "weft/profile/summary_text.hpp"

namespace weft::inline v1::detail::tracing {

using Cell = std::optional<double>;

inline constexpr std::array<std::string_view, layer_codes.size()> row_titles{
    "Application", "Runtime", "IPC", "Driver", "CPU", "Total"};

/// The cells of a table as they are shown, in milliseconds.
class SummaryCells {
 public:
  SummaryCells(const TableData& table, SummaryOptions options) : table_(table), options_(options) {}

  [[nodiscard]] bool shows_benchmark() const { return options_.per_execution && !table_.stages.empty(); }

  /// The Compute column is whatever part of execution is neither I/O nor Results.
  [[nodiscard]] Cell at(SpanLayer row, SpanPhase column) const {
    const Cell time = column == SpanPhase::compute ? compute(row) : plain(row, column);
    if (!options_.per_execution || main_phase(column) != SpanPhase::execution) return time;
    const std::size_t executions = timings(column).executions;
    return time && executions > 0 ? Cell(*time / static_cast<double>(executions)) : std::nullopt;
  }

  [[nodiscard]] Cell percentage(SpanLayer row) const {
    constexpr double percent = 100;
    const Cell part = plain(row, SpanPhase::execution);
    const double whole = plain(total_row, SpanPhase::execution).value_or(0);
    return part && whole > 0 ? Cell(*part * percent / whole) : std::nullopt;
  }

  [[nodiscard]] bool has_row(SpanLayer row) const {
    return row != SpanLayer::cpu || table_.all.total(row, SpanPhase::overall) > 0;
  }

 private:
  [[nodiscard]] const Timings& timings(SpanPhase column) const {
    return shows_benchmark() && main_phase(column) == SpanPhase::execution ? table_.stages.back()
                                                                           : table_.all;
  }

  [[nodiscard]] Cell plain(SpanLayer row, SpanPhase column) const {
    return milliseconds_in(timings(column), options_.total_times, row, column);
  }

  /// Android's parser knows it only if it knows the other two; weft's spans may also say so themselves.
  [[nodiscard]] Cell compute(SpanLayer row) const {
    const auto known = [&](SpanPhase column) { return plain(row, column).has_value(); };
    const bool tagged =
        !table_.by_nnapi_rules && (known(SpanPhase::compute) || known(SpanPhase::transformation));
    if (!known(SpanPhase::execution) || !(tagged || (known(SpanPhase::io) && known(SpanPhase::results)))) {
      return std::nullopt;
    }
    const Timings& times = timings(SpanPhase::execution);
    const Grid<double>& grid = options_.total_times ? times.total : times.self;
    return (grid(row, SpanPhase::execution) - grid(row, SpanPhase::io) - grid(row, SpanPhase::results)) /
           nanoseconds_per_millisecond;
  }

  const TableData& table_;
  SummaryOptions options_;
};

}  // namespace weft::inline v1::detail::tracing
