#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include "weft/core/error.hpp"

namespace weft::inline v1 {
namespace detail::tracing {

/// The version that weft writes into its trace files, and the newest that it reads.
inline constexpr int trace_version = 1;

inline constexpr std::uint32_t no_span = std::numeric_limits<std::uint32_t>::max();
/// Times are in nanoseconds, and smaller than this in magnitude, so that their differences fit.
inline constexpr std::int64_t time_limit = std::numeric_limits<std::int64_t>::max() / 2;
/// The end of a span that was still open when the capture stopped.
inline constexpr std::int64_t still_open = time_limit;

struct TraceSpan {
  std::int64_t begin = 0;
  std::int64_t end = still_open;
  std::uint32_t name = 0;
  std::uint32_t track = 0;
  std::uint32_t parent = no_span;
};

/// A thread, or a device's queue.
struct Track {
  std::int64_t process = 0;
  std::int64_t thread = 0;
  std::string name{};
  std::string process_name{};
  std::size_t stray_ends = 0;  ///< Ends that came with no span open.
};

/// The spans of one track are listed in the order in which they open, and each lies within its parent.
struct TraceData {
  std::vector<std::string> names;
  std::vector<Track> tracks;
  std::vector<TraceSpan> spans;
  bool recorded_by_weft = false;
  std::uint64_t dropped_spans = 0;  ///< Came after the recorder was full.
  std::uint64_t damaged_events = 0;
};

inline void require_trace_version(std::int64_t version) {
  require<FileError>(version <= trace_version, "the trace has format version ", version,
                     ", and this release of weft reads up to version ", trace_version);
}

/// Numbers each distinct name, so that a span holds a number instead of a string.
class NameTable {
 public:
  std::uint32_t number_of(std::string_view name) {
    const auto found = numbers_.find(name);
    if (found != numbers_.end()) return found->second;
    return numbers_.emplace(name, static_cast<std::uint32_t>(numbers_.size())).first->second;
  }

  [[nodiscard]] bool contains(std::string_view name) const { return numbers_.contains(name); }

  /// The names in the order of their numbers.
  [[nodiscard]] std::vector<std::string> list() && {
    std::vector<std::string> names(numbers_.size());
    while (!numbers_.empty()) {
      auto entry = numbers_.extract(numbers_.begin());
      names[entry.mapped()] = std::move(entry.key());
    }
    return names;
  }

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  std::unordered_map<std::string, std::uint32_t, Hash, std::equal_to<>> numbers_;
};

/// Orders spans that are known only by their times, and finds their parents. Of two with the same times
/// the earlier in the list is the outer; one that outlasts the span it began in is cut short.
inline void nest_spans(TraceData& trace) {
  auto& spans = trace.spans;
  for (std::uint32_t index = 0; index < spans.size(); ++index) spans[index].parent = index;
  std::sort(spans.begin(), spans.end(), [](const TraceSpan& left, const TraceSpan& right) {
    return std::tie(left.begin, right.end, left.parent) < std::tie(right.begin, left.end, right.parent);
  });
  std::vector<std::uint32_t> innermost(trace.tracks.size(), no_span);
  for (std::uint32_t index = 0; index < spans.size(); ++index) {
    TraceSpan& span = spans[index];
    span.parent = std::exchange(innermost[span.track], index);
    while (span.parent != no_span && spans[span.parent].end <= span.begin) {
      span.parent = spans[span.parent].parent;
    }
    if (span.parent != no_span) span.end = std::min(span.end, spans[span.parent].end);
  }
}

/// The opening or the closing of a span.
struct SpanEdge {
  std::int64_t time;
  std::uint32_t span;
  std::uint32_t order : 31;
  std::uint32_t opens : 1;
};

/// Every edge in order of time. Those of one track keep their nesting even where their times are equal.
template <class SpanType>
std::vector<SpanEdge> edges_of(const std::vector<SpanType>& spans, std::size_t track_count) {
  std::vector<SpanEdge> edges;
  edges.reserve(2 * spans.size());
  const auto close_up_to = [&](std::uint32_t open, std::uint32_t ancestor) {
    for (; open != ancestor; open = spans[open].parent) {
      edges.push_back({spans[open].end, open, static_cast<std::uint32_t>(edges.size()), false});
    }
  };
  std::vector<std::uint32_t> innermost(track_count, no_span);
  for (std::uint32_t index = 0; index < spans.size(); ++index) {
    close_up_to(std::exchange(innermost[spans[index].track], index), spans[index].parent);
    edges.push_back({spans[index].begin, index, static_cast<std::uint32_t>(edges.size()), true});
  }
  for (const std::uint32_t open : innermost) close_up_to(open, no_span);
  std::sort(edges.begin(), edges.end(), [](const SpanEdge& left, const SpanEdge& right) {
    return left.time != right.time ? left.time < right.time : left.order < right.order;
  });
  return edges;
}

}  // namespace detail::tracing

/// The spans of a recording or of a trace file. Pass it to `summarize` or `save_trace`.
class Trace {
 public:
  Trace() = default;
  explicit Trace(detail::tracing::TraceData data) : data_(std::move(data)) {}

  [[nodiscard]] std::size_t span_count() const { return data_.spans.size(); }
  /// How many spans the recorder had no room for.
  [[nodiscard]] std::uint64_t dropped_span_count() const { return data_.dropped_spans; }

  /// For weft's own use.
  [[nodiscard]] const detail::tracing::TraceData& data() const { return data_; }

 private:
  detail::tracing::TraceData data_;
};

}  // namespace weft::inline v1
