#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "weft/detail/profile/call_tree.hpp"
#include "weft/detail/profile/timings.hpp"
#include "weft/profile/trace.hpp"

namespace weft::inline v1::detail::tracing {

/// The accounting of weft's own spans, by their tags alone.
///
/// Each instant belongs to exactly one cell: that of the innermost open span or, where several threads
/// have one, of the one in the lowest layer. So the cells add up to wall-clock time and none is negative.
/// A layer's total time is the time for which it had a span open in the phase that the instant belongs to.
class WallClock {
 public:
  WallClock(CallTree& tree, std::size_t track_count)
      : tree_(tree), edges_(edges_of(tree.calls, track_count)), next_(edges_.begin()) {
    for (Call& call : tree.calls) {
      if (call.layer == SpanLayer::utility && call.parent != no_span) {
        call.layer = tree.calls[call.parent].layer;
        call.phase = tree.calls[call.parent].phase;
      }
    }
    if (!edges_.empty()) now_ = edges_.front().time;
  }

  /// Accounts for the time from the previous call's `end` to this one's.
  StagedTimings advance_to(std::int64_t end) {
    StagedTimings timings;
    for (; next_ != edges_.end() && next_->time < end; ++next_) {
      spend(next_->time, timings);
      cross(*next_);
    }
    if (next_ != edges_.end()) spend(end, timings);
    executions_.move_to(timings);
    return timings;
  }

 private:
  /// Between threads in one layer, the most specific phase wins.
  static constexpr std::array precedence{
      SpanPhase::compute,     SpanPhase::transformation, SpanPhase::io,          SpanPhase::results,
      SpanPhase::compilation, SpanPhase::initialization, SpanPhase::preparation, SpanPhase::termination,
      SpanPhase::execution,   SpanPhase::overall};

  /// Time in no particular phase is shown only in its row's total.
  static SpanPhase column_of(const Call& call) { return std::min(call.phase, SpanPhase::overall); }

  template <class Value>
  static void add_to_columns(Grid<Value>& grid, SpanLayer row, SpanPhase column, Value amount) {
    grid(row, column) += amount;
    if (is_part_of_execution(column)) grid(row, SpanPhase::execution) += amount;
    if (column != SpanPhase::overall) grid(row, SpanPhase::overall) += amount;
  }

  void cross(const SpanEdge& edge) {
    const Call& call = tree_.calls[edge.span];
    const std::ptrdiff_t step = edge.opens ? 1 : -1;
    add_to_columns(open_, call.layer, column_of(call), step);
    innermost_(call.layer, column_of(call)) += step;
    if (call.parent != no_span) {
      const Call& parent = tree_.calls[call.parent];
      innermost_(parent.layer, column_of(parent)) -= step;
    }
    if (edge.opens && call.is_application(SpanPhase::execution) && !is_inside_execution(call)) {
      executions_.add(call.track, tree_.stage_at(call.begin), false);
    }
  }

  [[nodiscard]] bool is_inside_execution(const Call& call) const {
    return call.parent != no_span && tree_.calls[call.parent].is_application(SpanPhase::execution);
  }

  void spend(std::int64_t until, StagedTimings& timings) {
    const std::int64_t from = std::exchange(now_, until);
    if (until <= from) return;
    for (auto layer = summary_layers.rbegin(); layer != summary_layers.rend(); ++layer) {
      for (const SpanPhase phase : precedence) {
        if (innermost_(*layer, phase) == 0) continue;
        charge(*layer, phase, static_cast<double>(until - from), timings[tree_.stage_at(from)]);
        return;
      }
    }
  }

  void charge(SpanLayer owner, SpanPhase phase, double time, Timings& timings) const {
    add_to_columns(timings.self, owner, phase, time);
    add_to_columns(timings.self, total_row, phase, time);
    add_to_columns(timings.total, total_row, phase, time);
    for (const SpanLayer layer : summary_layers) {
      const auto add_if_open = [&](SpanPhase column) {
        if (open_(layer, column) > 0) timings.total(layer, column) += time;
      };
      add_if_open(phase);
      if (is_part_of_execution(phase)) add_if_open(SpanPhase::execution);
      if (phase != SpanPhase::overall) add_if_open(SpanPhase::overall);
    }
  }

  const CallTree& tree_;
  std::vector<SpanEdge> edges_;
  std::vector<SpanEdge>::const_iterator next_;
  std::int64_t now_ = 0;
  Grid<std::ptrdiff_t> open_;       ///< How many spans are open.
  Grid<std::ptrdiff_t> innermost_;  ///< How many of them have no open child.
  ExecutionCounter executions_;
};

}  // namespace weft::inline v1::detail::tracing
