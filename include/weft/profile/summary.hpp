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
#include "weft/detail/core/linkage.hpp"
#include "weft/detail/profile/columns.hpp"
#include "weft/detail/profile/timings.hpp"
#include "weft/profile/trace.hpp"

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

/// Accounts for a trace's time by layer and phase. A trace with no markers is an error.
///
/// weft's spans count by their tags alone, as wall-clock time. A capture that holds NNAPI's or HIDL's own
/// names follows the rules of Android's parser instead, and gives its numbers.
WEFT_BODY TimingSummary summarize(const Trace& trace);

}  // namespace weft::inline v1

#if WEFT_HEADER_ONLY
#include "weft/detail/profile/summary.ipp"
#endif
