#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "weft/core/error.hpp"
#include "weft/profile/call_tree.hpp"
#include "weft/profile/columns.hpp"
#include "weft/profile/nnapi.hpp"
#include "weft/profile/timings.hpp"
#include "weft/profile/trace.hpp"
#include "weft/profile/wall_clock.hpp"

namespace weft::inline v1 {
namespace detail::tracing {

struct TableData {
  std::string heading;
  bool by_nnapi_rules = false;
  Timings all;
  std::vector<Timings> stages;  ///< The warm-up and the benchmark if both hold executions, or nothing.
};

inline std::optional<double> milliseconds_in(const Timings& timings, bool total, SpanLayer row,
                                             SpanPhase column) {
  if (column > SpanPhase::overall || timings.is_missing(row, column)) return std::nullopt;
  return (total ? timings.total : timings.self)(row, column) / nanoseconds_per_millisecond;
}

}  // namespace detail::tracing

/// Where the time of one `overall` span went, in milliseconds. Execution includes its parts, and `overall`
/// includes every phase. A time is empty where the trace does not tell.
class TimingTable {
 public:
  explicit TimingTable(detail::tracing::TableData data) : data_(std::move(data)) {}

  /// The mark that starts the table, such as `B|1|[NN_LA_PO]run`; empty if the trace has none.
  [[nodiscard]] const std::string& heading() const { return data_.heading; }

  /// A layer's time without that of the layers below it.
  [[nodiscard]] std::optional<double> self_time(SpanLayer layer, SpanPhase phase) const {
    return layer == SpanLayer::utility ? std::nullopt
                                       : detail::tracing::milliseconds_in(data_.all, false, layer, phase);
  }

  /// A layer's time with that of the layers below it.
  [[nodiscard]] std::optional<double> total_time(SpanLayer layer, SpanPhase phase) const {
    return layer == SpanLayer::utility ? std::nullopt
                                       : detail::tracing::milliseconds_in(data_.all, true, layer, phase);
  }

  /// The time of all layers together.
  [[nodiscard]] std::optional<double> total_time(SpanPhase phase = SpanPhase::overall) const {
    return detail::tracing::milliseconds_in(data_.all, true, detail::tracing::total_row, phase);
  }

  /// For weft's own use.
  [[nodiscard]] const detail::tracing::TableData& data() const { return data_; }

 private:
  detail::tracing::TableData data_;
};

/// A table for each `overall` span of a trace, or one for all of it, and what was wrong with the trace.
struct TimingSummary {
  std::vector<TimingTable> tables;
  std::vector<std::string> warnings;
};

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

/// Accounts for a trace's time by layer and phase. A trace with no markers is an error.
///
/// weft's spans count by their tags alone, as wall-clock time. A capture that holds NNAPI's or HIDL's own
/// names follows the rules of Android's parser instead, and gives its numbers.
inline TimingSummary summarize(const Trace& trace) { return detail::tracing::Summarizer(trace.data()).run(); }

}  // namespace weft::inline v1
