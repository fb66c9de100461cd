#pragma once

#include "weft/detail/profile/call_tree.hpp"
#include "weft/detail/profile/nnapi.hpp"
#include "weft/detail/profile/wall_clock.hpp"
#include "weft/profile/summary.hpp"

namespace weft::inline v1 {

namespace detail::tracing {

/// Decides which rules a trace follows, and applies them table by table.
class Summarizer {
 public:
  explicit Summarizer(const TraceData& trace) : trace_(trace), counted_(trace.tracks.size()) {
    markers_.reserve(trace.names.size());
    for (const std::string& name : trace.names) markers_.push_back(parse_marker(name));
    choose_threads_and_rules();
    if (by_nnapi_rules_) std::for_each(markers_.begin(), markers_.end(), apply_android_names);
  }

  TimingSummary run() && {
    CallTree tree(trace_, markers_, counted_);
    require<FileError>(!tree.calls.empty(),
                       "the trace has no markers: expected atrace text, systrace HTML or Chrome JSON with "
                       "names such as [NN_LA_PO]run");
    warn_of_damage(tree);
    if (by_nnapi_rules_) {
      NnapiAccount account(tree, trace_, markers_, counted_);
      add_tables(tree, account);
      account.add_warnings(summary_.warnings);
    } else {
      WallClock account(tree, trace_.tracks.size());
      add_tables(tree, account);
    }
    warn(lone_stages_, "table(s) have executions in a warm-up or in a benchmark, but not in both");
    return std::move(summary_);
  }

 private:
  /// A thread counts if it has a tag or serves a device. Other threads' HIDL calls have no bearing.
  void choose_threads_and_rules() {
    const bool foreign = !trace_.recorded_by_weft;
    for (const TraceSpan& span : trace_.spans) {
      const Marker& marker = markers_[span.name];
      if (marker.kind == Marker::Kind::tagged || (foreign && is_device_server(marker)))
        counted_[span.track] = true;
    }
    by_nnapi_rules_ =
        foreign && std::any_of(trace_.spans.begin(), trace_.spans.end(), [&](const TraceSpan& span) {
          return counted_[span.track] && is_android_name(markers_[span.name]);
        });
  }

  void warn(std::uint64_t count, std::string_view what) {
    if (count > 0) summary_.warnings.push_back(text(count, ' ', what));
  }

  void warn_of_damage(const CallTree& tree) {
    std::uint64_t stray_ends = 0;
    for (std::size_t track = 0; track < counted_.size(); ++track) {
      if (counted_[track]) stray_ends += trace_.tracks[track].stray_ends;
    }
    std::uint64_t misspelt = 0;
    for (const TraceSpan& span : trace_.spans)
      misspelt += markers_[span.name].kind == Marker::Kind::misspelt ? 1 : 0;
    warn(tree.left_open, "span(s) were left open at the end of the capture, and are counted up to there");
    warn(stray_ends, "end(s) came with no span open, and are ignored");
    warn(misspelt, "span(s) have a tag with an unknown layer or phase, and are ignored");
    warn(trace_.damaged_events, "event(s) could not be read, and are ignored");
    warn(trace_.dropped_spans,
         "span(s) came after the recorder was full; their time stays with the spans around them");
  }

  template <class Account>
  void add_tables(const CallTree& tree, Account& account) {
    summary_.tables.reserve(tree.table_count());
    for (std::size_t index = 0; index < tree.table_count(); ++index) {
      TableData table = combine(account.advance_to(tree.table_end(index)));
      if (!tree.headings.empty()) table.heading = heading_of(tree.calls[tree.headings[index]]);
      summary_.tables.emplace_back(std::move(table));
    }
  }

  [[nodiscard]] std::string heading_of(const Call& call) const {
    const std::string name = one_line(trace_.names[call.name]);
    return text("B|", trace_.tracks[call.track].process, '|', trimmed(name));
  }

  TableData combine(const StagedTimings& stages) {
    TableData table;
    table.by_nnapi_rules = by_nnapi_rules_;
    for (const Timings& stage : stages) table.all += stage;
    const bool warms_up = stages[warm_up_stage].executions > 0;
    const bool benchmarks = stages[benchmark_stage].executions > 0;
    if (warms_up && benchmarks) table.stages = {stages[warm_up_stage], stages[benchmark_stage]};
    if (by_nnapi_rules_) {
      if (warms_up != benchmarks) ++lone_stages_;
      derive_nnapi_cells(table.all);
      std::for_each(table.stages.begin(), table.stages.end(), derive_nnapi_cells);
    }
    return table;
  }

  const TraceData& trace_;
  std::vector<Marker> markers_;
  std::vector<bool> counted_;
  bool by_nnapi_rules_ = false;
  std::uint64_t lone_stages_ = 0;
  TimingSummary summary_;
};

}  // namespace detail::tracing

WEFT_BODY TimingSummary summarize(const Trace& trace) {
  return detail::tracing::Summarizer(trace.data()).run();
}

}  // namespace weft::inline v1
