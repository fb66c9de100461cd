#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "weft/detail/core/text.hpp"
#include "weft/detail/profile/call_tree.hpp"
#include "weft/detail/profile/nnapi_names.hpp"
#include "weft/detail/profile/timings.hpp"
#include "weft/profile/trace.hpp"

namespace weft::inline v1::detail::tracing {

/// Whether a span of the `inner` phase is a part of one of the `outer` phase.
constexpr bool is_part_of(SpanPhase inner, SpanPhase outer) {
  if (outer == SpanPhase::execution) return is_part_of_execution(inner);
  if (outer == SpanPhase::warm_up || outer == SpanPhase::benchmark) return inner == SpanPhase::execution;
  return outer == SpanPhase::overall && inner != outer && !is_part_of_execution(inner);
}

/// Whether NNAPI's contract lets the one span lie directly in the other.
constexpr bool may_nest(const Call& inner, const Call& outer) {
  const auto calls = [&](SpanLayer from, SpanLayer to) { return outer.layer == from && inner.layer == to; };
  const bool layers = inner.layer == outer.layer || inner.layer == SpanLayer::utility ||
                      calls(SpanLayer::application, SpanLayer::runtime) ||
                      calls(SpanLayer::runtime, SpanLayer::ipc) ||
                      calls(SpanLayer::runtime, SpanLayer::cpu) || calls(SpanLayer::ipc, SpanLayer::driver);
  return layers && (inner.phase == outer.phase || is_part_of(inner.phase, outer.phase) ||
                    is_part_of(main_phase(inner.phase), outer.phase));
}

/// Derives the last column, the row of totals and the self-times from each layer's time in each phase.
/// A self-time is a difference of two column sums, so it can be negative.
inline void derive_nnapi_cells(Timings& timings) {
  auto& total = timings.total;
  for (const SpanLayer layer : summary_layers) {
    if (layer == SpanLayer::application || total(layer, SpanPhase::overall) != 0) continue;
    for (const SpanPhase phase : main_phases) total(layer, SpanPhase::overall) += total(layer, phase);
  }
  const bool driver_idle = total(SpanLayer::driver, SpanPhase::execution) == 0;
  for (std::size_t column = 0; column < column_count; ++column) {
    const auto phase = static_cast<SpanPhase>(column);
    double below = 0;
    for (auto layer = summary_layers.rbegin(); layer != summary_layers.rend(); ++layer) {
      const double time = total(*layer, phase);
      total(total_row, phase) = std::max(total(total_row, phase), time);
      if (time == 0) continue;
      // A driver that was only asked about its abilities lies beside the CPU's work, not above it.
      const bool aside = driver_idle && phase == SpanPhase::overall;
      if (aside && *layer == SpanLayer::driver) {
        timings.self(*layer, phase) = time;
      } else if (aside && *layer == SpanLayer::ipc) {
        timings.self(*layer, phase) = time - total(SpanLayer::driver, phase);
      } else {
        timings.self(*layer, phase) = time - std::exchange(below, time);
      }
    }
    timings.self(total_row, phase) = total(total_row, phase);
  }
}

/// The accounting of Android's systrace parser, for captures of NNAPI itself: durations are added over
/// all threads, the process decides between Driver and CPU, and the time of an execution goes by names.
class NnapiAccount {
 public:
  NnapiAccount(CallTree& tree, const TraceData& trace, const std::vector<Marker>& markers,
               const std::vector<bool>& counted)
      : tree_(tree), markers_(markers) {
    assign_layers_by_process(tree, trace);
    weigh_calls(trace);
    std::vector<ExecutionRole> roles;
    for (const Marker& marker : markers) roles.push_back(execution_role(marker.text));
    for (const TraceSpan& span : trace.spans) {
      if (counted[span.track] && roles[span.name] != ExecutionRole::none && span.end != still_open) {
        steps_.push_back({&span, roles[span.name]});
      }
    }
    std::stable_sort(steps_.begin(), steps_.end(), [](const Step& left, const Step& right) {
      return left.span->begin < right.span->begin;
    });
    std::sort(shares_.begin(), shares_.end(), [&](const Share& left, const Share& right) {
      return tree.calls[left.call].begin < tree.calls[right.call].begin;
    });
  }

  /// Adds up the spans that begin between the previous call's `end` and this one's.
  StagedTimings advance_to(std::int64_t end) {
    StagedTimings timings;
    for (; next_share_ < shares_.size() && tree_.calls[shares_[next_share_].call].begin < end;
         ++next_share_) {
      add_share(shares_[next_share_], timings);
    }
    add_executions(end, timings);
    executions_.move_to(timings);
    return timings;
  }

  /// Says where Android's parser would have stopped.
  void add_warnings(std::vector<std::string>& warnings) const {
    if (misplaced_ > 0) {
      warnings.push_back(text(misplaced_, " span(s) nest in a way that NNAPI does not allow; the first is ",
                              first_misplaced_));
    }
    if (unpaired_ > 0)
      warnings.push_back(text(unpaired_, " execution(s) lack a start or an end and are left out"));
  }

 private:
  /// What one call adds to its cell.
  struct Share {
    double time;
    std::uint32_t call;
    bool moved;         ///< It was taken off its parent.
    bool in_execution;  ///< An execution span of its own layer encloses it.
  };

  struct Step {
    const TraceSpan* span;
    ExecutionRole role;
  };

  struct Moments {
    std::vector<std::int64_t> starts;
    std::vector<std::int64_t> ends;
  };

  void assign_layers_by_process(CallTree& tree, const TraceData& trace) const {
    std::set<std::int64_t> drivers;
    for (const Call& call : tree.calls) {
      if (is_device_server(markers_[call.name])) drivers.insert(trace.tracks[call.track].process);
    }
    for (Call& call : tree.calls) {
      if (call.layer != SpanLayer::driver && call.layer != SpanLayer::cpu) continue;
      call.layer = drivers.contains(trace.tracks[call.track].process) ? SpanLayer::driver : SpanLayer::cpu;
    }
  }

  /// Whether a call is counted on its own and taken off its parent.
  [[nodiscard]] bool is_moved(const Call& call, const Call& parent) const {
    if (call.layer == SpanLayer::utility) return false;
    const bool initializes = call.phase == SpanPhase::initialization && parent.phase != call.phase;
    const bool in_wrong_phase = parent.layer == SpanLayer::application &&
                                (call.layer == SpanLayer::runtime || call.layer == SpanLayer::ipc) &&
                                parent.phase != call.phase && parent.phase != SpanPhase::overall &&
                                main_phase(call.phase) != SpanPhase::execution;
    return markers_[call.name].subtracts || initializes || in_wrong_phase;
  }

  void check_nesting(const Call& call, const Call& parent, const TraceData& trace) {
    if (may_nest(call, parent) && (!markers_[call.name].other || markers_[parent.name].other)) return;
    if (misplaced_++ == 0) first_misplaced_ = text(trace.names[call.name], " in ", trace.names[parent.name]);
  }

  /// Gives each call its share, which is nothing for a mere detail of its parent.
  void weigh_calls(const TraceData& trace) {
    const auto& calls = tree_.calls;
    std::vector<std::uint32_t> owners(calls.size());    // Each call itself, or the call that it details.
    std::vector<std::uint8_t> executing(calls.size());  // A bit for each layer with an execution span open.
    shares_.reserve(calls.size());
    for (std::uint32_t index = 0; index < calls.size(); ++index) {
      const Call& call = calls[index];
      const auto layer_bit = static_cast<std::uint8_t>(1U << index_of(call.layer));
      Share share{call.duration(), index, false, false};
      bool is_detail = false;
      if (call.parent != no_span) {
        const Call& parent = calls[call.parent];
        executing[index] = executing[call.parent];
        owners[index] = owners[call.parent];
        share.moved = is_moved(call, parent);
        share.in_execution = !share.moved && (executing[index] & layer_bit) != 0;
        is_detail = !share.moved && call.layer == parent.layer && !is_part_of(call.phase, parent.phase);
        if (!share.moved) check_nesting(call, parent, trace);
        // Android's parser counts a moved span whole, whatever is moved out of it in turn.
        if (share.moved && !shares_[owners[index]].moved) shares_[owners[index]].time -= share.time;
      }
      if (call.phase == SpanPhase::execution) executing[index] |= layer_bit;
      if (is_detail) share.time = 0;
      if (!is_detail) owners[index] = index;
      shares_.push_back(share);
    }
  }

  void add_share(const Share& share, StagedTimings& timings) {
    const Call& call = tree_.calls[share.call];
    if (call.layer == SpanLayer::utility || call.phase > SpanPhase::overall) return;
    const Stage stage = tree_.stage_at(call.begin);
    if (call.is_application(SpanPhase::execution)) executions_.add(call.track, stage, false);
    auto& total = timings[stage].total;
    const bool goes_by_name = call.layer == SpanLayer::runtime || call.layer == SpanLayer::driver;
    if (call.phase != SpanPhase::execution) total(call.layer, call.phase) += share.time;
    const bool executes =
        call.phase == SpanPhase::execution || (is_part_of_execution(call.phase) && !share.in_execution);
    if (executes && !goes_by_name) total(call.layer, SpanPhase::execution) += share.time;
  }

  /// The runtime's executions pair up on each thread, and the driver's across all threads.
  void add_executions(std::int64_t end, StagedTimings& timings) {
    std::map<std::pair<Stage, std::uint32_t>, Moments> runtime;
    std::map<Stage, Moments> driver;
    for (; next_step_ < steps_.size() && steps_[next_step_].span->begin < end; ++next_step_) {
      const auto& [span, role] = steps_[next_step_];
      const Stage stage = tree_.stage_at(span->begin);
      if (role == ExecutionRole::creates) executions_.add(span->track, stage, true);
      if (role == ExecutionRole::creates || role == ExecutionRole::sets_up) {
        timings[stage].total(SpanLayer::runtime, SpanPhase::execution) +=
            static_cast<double>(span->end - span->begin);
      }
      if (role == ExecutionRole::starts) runtime[{stage, span->track}].starts.push_back(span->begin);
      if (role == ExecutionRole::waits) runtime[{stage, span->track}].ends.push_back(span->end);
      if (role == ExecutionRole::driver_starts) driver[stage].starts.push_back(span->begin);
      if (role == ExecutionRole::driver_ends) driver[stage].ends.push_back(span->begin);
    }
    for (const auto& [key, moments] : runtime) {
      timings[key.first].total(SpanLayer::runtime, SpanPhase::execution) += paired_time(moments);
    }
    for (const auto& [stage, moments] : driver) {
      timings[stage].total(SpanLayer::driver, SpanPhase::execution) += paired_time(moments);
    }
  }

  /// Pairs each start with the first free end that is not before it.
  double paired_time(const Moments& moments) {
    double time = 0;
    std::size_t pairs = 0;
    for (const std::int64_t end : moments.ends) {
      if (pairs < moments.starts.size() && moments.starts[pairs] <= end) {
        time += static_cast<double>(end - moments.starts[pairs++]);
      }
    }
    unpaired_ += moments.starts.size() + moments.ends.size() - 2 * pairs;
    return time;
  }

  const CallTree& tree_;
  const std::vector<Marker>& markers_;
  std::vector<Share> shares_;
  std::vector<Step> steps_;
  std::size_t next_share_ = 0;
  std::size_t next_step_ = 0;
  ExecutionCounter executions_;
  std::size_t misplaced_ = 0;
  std::string first_misplaced_;
  std::size_t unpaired_ = 0;
};

}  // namespace weft::inline v1::detail::tracing
