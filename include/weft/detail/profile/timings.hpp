#pragma once

#include <array>
#include <cstddef>

#include "weft/detail/profile/marker.hpp"
#include "weft/profile/span.hpp"

namespace weft::inline v1::detail::tracing {

inline constexpr std::array summary_layers{SpanLayer::application, SpanLayer::runtime, SpanLayer::ipc,
                                           SpanLayer::driver, SpanLayer::cpu};
inline constexpr std::array main_phases{SpanPhase::initialization, SpanPhase::preparation,
                                        SpanPhase::compilation, SpanPhase::execution, SpanPhase::termination};
/// A summary has a column for each phase up to `overall`.
inline constexpr std::size_t column_count = index_of(SpanPhase::overall) + 1;
/// Utility spans have no row, so the row of totals takes their place.
inline constexpr SpanLayer total_row = SpanLayer::utility;

template <class Visit>
void for_each_cell(const Visit& visit) {
  for (std::size_t row = 0; row < layer_codes.size(); ++row) {
    for (std::size_t column = 0; column < column_count; ++column) {
      visit(static_cast<SpanLayer>(row), static_cast<SpanPhase>(column));
    }
  }
}

/// A value for each row and column of a summary.
template <class Value>
class Grid {
 public:
  Value& operator()(SpanLayer row, SpanPhase column) { return cells_[index_of(row)][index_of(column)]; }
  Value operator()(SpanLayer row, SpanPhase column) const { return cells_[index_of(row)][index_of(column)]; }

 private:
  std::array<std::array<Value, column_count>, layer_codes.size()> cells_{};
};

/// Times are whole nanoseconds, so that their sums are exact.
struct Timings {
  Grid<double> total;  ///< With the time of the layers below.
  Grid<double> self;   ///< Without it.
  std::size_t executions = 0;

  /// Applications and drivers need not mark their time, so none there means "unknown" rather than zero.
  [[nodiscard]] bool is_missing(SpanLayer row, SpanPhase column) const {
    const bool optional =
        row == SpanLayer::application || (row == SpanLayer::driver && is_part_of_execution(column));
    return optional && total(row, column) == 0;
  }

  Timings& operator+=(const Timings& other) {
    for_each_cell([&](SpanLayer row, SpanPhase column) {
      total(row, column) += other.total(row, column);
      self(row, column) += other.self(row, column);
    });
    executions += other.executions;
    return *this;
  }
};

/// An application may split its executions into a warm-up and a benchmark.
enum Stage : std::size_t { no_stage, warm_up_stage, benchmark_stage, stage_count };
using StagedTimings = std::array<Timings, stage_count>;

}  // namespace weft::inline v1::detail::tracing
