#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <vector>

#include "weft/detail/profile/marker.hpp"
#include "weft/detail/profile/timings.hpp"
#include "weft/profile/trace.hpp"

namespace weft::inline v1::detail::tracing {

/// A span that counts. Its phase is `unspecified` only if it has no ancestor with a phase.
struct Call {
  std::int64_t begin;
  std::int64_t end;
  std::uint32_t name;
  std::uint32_t track;
  std::uint32_t parent;
  SpanLayer layer;
  SpanPhase phase;

  [[nodiscard]] double duration() const { return static_cast<double>(end - begin); }
  [[nodiscard]] bool is_application(SpanPhase wanted) const {
    return layer == SpanLayer::application && phase == wanted;
  }
};

/// The tagged spans of a trace. The children of an untagged span move up, `[SW]` spans become siblings,
/// phases are inherited, and spans left open end with the capture.
class CallTree {
 public:
  /// `markers` has an entry for each of the trace's names. Only the `counted` tracks are taken.
  CallTree(const TraceData& trace, const std::vector<Marker>& markers, const std::vector<bool>& counted) {
    calls.reserve(trace.spans.size());
    // The call under which each span's children go.
    std::vector<std::uint32_t> hosts(trace.spans.size(), no_span);
    std::vector<std::uint32_t> origins;  // The span that each call came from.
    for (std::uint32_t index = 0; index < trace.spans.size(); ++index) {
      const TraceSpan& span = trace.spans[index];
      const Marker& marker = markers[span.name];
      if (span.parent != no_span) hosts[index] = hosts[span.parent];
      if (!counted[span.track] || !counts(marker)) continue;
      if (marker.switches && hosts[index] != no_span && origins[hosts[index]] == span.parent) {
        calls[hosts[index]].end = span.begin;
        hosts[index] = hosts[span.parent] = calls[hosts[index]].parent;
      }
      origins.push_back(index);
      hosts[index] = add(span, marker, hosts[index]);
    }
    end_open_calls();
    find_tables_and_stages();
  }

  /// Each `[NN_LA_PO]` span starts a table, and the first table also takes what comes before it.
  [[nodiscard]] std::size_t table_count() const { return std::max<std::size_t>(headings.size(), 1); }
  [[nodiscard]] std::int64_t table_end(std::size_t table) const {
    return table + 1 < headings.size() ? calls[headings[table + 1]].begin : still_open;
  }

  /// The stage holds for every thread and process.
  [[nodiscard]] Stage stage_at(std::int64_t time) const {
    return std::prev(stages_.upper_bound(time))->second;
  }

  std::vector<Call> calls;
  std::vector<std::uint32_t> headings;  ///< The calls that start tables, in order of time.
  std::size_t left_open = 0;

 private:
  static bool counts(const Marker& marker) {
    return marker.kind == Marker::Kind::tagged || marker.kind == Marker::Kind::hidl;
  }

  std::uint32_t add(const TraceSpan& span, const Marker& marker, std::uint32_t parent) {
    const bool inherits = marker.phase == SpanPhase::unspecified && parent != no_span;
    calls.push_back({span.begin, span.end, span.name, span.track, parent, marker.layer,
                     inherits ? calls[parent].phase : marker.phase});
    const auto index = static_cast<std::uint32_t>(calls.size() - 1);
    if (marker.layer == SpanLayer::application && marker.phase == SpanPhase::overall)
      headings.push_back(index);
    return index;
  }

  void end_open_calls() {
    std::int64_t last = -time_limit;
    for (const Call& call : calls) last = std::max(last, call.end == still_open ? call.begin : call.end);
    for (Call& call : calls) {
      if (call.end != still_open) continue;
      call.end = last;
      ++left_open;
    }
  }

  void find_tables_and_stages() {
    const auto earlier = [&](std::uint32_t left, std::uint32_t right) {
      return calls[left].begin < calls[right].begin;
    };
    std::stable_sort(headings.begin(), headings.end(), earlier);
    for (const Call& call : calls) {
      const bool warm_up = call.is_application(SpanPhase::warm_up);
      if (!warm_up && !call.is_application(SpanPhase::benchmark)) continue;
      const Stage afterwards = stage_at(call.end);
      stages_[call.begin] = warm_up ? warm_up_stage : benchmark_stage;
      stages_[call.end] = afterwards;
    }
  }

  std::map<std::int64_t, Stage> stages_{{-time_limit, no_stage}};  ///< Each holds until the next.
};

/// Counts executions as NNAPI does: on the thread that has most.
class ExecutionCounter {
 public:
  /// A thread's `[NN_LA_PE]` spans count only if it has none of the runtime's own.
  void add(std::uint32_t track, Stage stage, bool from_runtime) {
    Counts& counts = counts_[{stage, track}];
    ++(from_runtime ? counts.runtime : counts.application);
  }

  /// Stores the counts, and starts again.
  void move_to(StagedTimings& timings) {
    for (const auto& [key, counts] : counts_) {
      std::size_t& executions = timings[key.first].executions;
      executions = std::max(executions, counts.runtime > 0 ? counts.runtime : counts.application);
    }
    counts_.clear();
  }

 private:
  struct Counts {
    std::size_t runtime = 0;
    std::size_t application = 0;
  };

  std::map<std::pair<Stage, std::uint32_t>, Counts> counts_;
};

}  // namespace weft::inline v1::detail::tracing
