#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <istream>
#include <optional>
#include <string>
#include <string_view>

#include "weft/detail/core/text.hpp"
#include "weft/detail/profile/columns.hpp"
#include "weft/detail/profile/scanning.hpp"
#include "weft/detail/profile/trace_builder.hpp"
#include "weft/profile/trace.hpp"

// The text that Android's atrace prints, alone or inside systrace's HTML. A span is two lines:
//
//   <task>-<tid> (<tgid>) [<cpu>] <flags> <seconds>.<fraction>: tracing_mark_write: B|<pid>|<name>
//   <task>-<tid> (<tgid>) [<cpu>] <flags> <seconds>.<fraction>: tracing_mark_write: E|<pid>

namespace weft::inline v1::detail::tracing {

inline constexpr std::string_view atrace_event = ": tracing_mark_write: ";
inline constexpr std::string_view atrace_version = "# weft trace version ";
inline constexpr std::string_view atrace_dropped = "# weft dropped spans ";
inline constexpr std::size_t nanosecond_digits = 9;

/// Reads `<seconds>.<fraction>` exactly, as nanoseconds.
inline std::optional<std::int64_t> parse_seconds(std::string_view text) {
  constexpr std::int64_t per_second = 1'000'000'000;
  std::string fraction(cut_last(text, "."));
  if (fraction.empty()) return std::nullopt;
  fraction.resize(nanosecond_digits, '0');
  const auto seconds = parse_count(text);
  const auto nanoseconds = parse_count(fraction);
  if (!seconds || !nanoseconds || *seconds >= time_limit / per_second) return std::nullopt;
  return *seconds * per_second + *nanoseconds;
}

/// The columns before an event's name.
struct AtraceColumns {
  std::string_view task;
  std::int64_t thread;
  std::optional<std::int64_t> process;
  std::int64_t time;
};

/// Reads from the right, because a task's name may hold spaces, dashes and brackets.
inline std::optional<AtraceColumns> parse_atrace_columns(std::string_view text) {
  const auto time = parse_seconds(cut_last(text, " \t"));
  if (!time || cut_last(text, "[").empty()) return std::nullopt;
  std::optional<std::int64_t> process;
  if (text.ends_with(')')) {
    text.remove_suffix(1);
    process = parse_count(trimmed(cut_last(text, "(")));
  }
  const auto thread = parse_count(cut_last(text, "-"));
  if (!thread) return std::nullopt;
  return AtraceColumns{text, *thread, process, *time};
}

inline void read_atrace_mark(std::string_view head, std::string_view mark, TraceBuilder& builder) {
  const bool opens = consume_prefix(mark, "B|");
  if (!opens && mark != "E" && !mark.starts_with("E|")) return;
  const auto columns = parse_atrace_columns(head);
  const std::size_t bar = mark.find('|');
  const auto process =
      opens && bar != std::string_view::npos ? parse_count(mark.substr(0, bar)) : std::nullopt;
  if (!columns || (opens && !process)) {
    ++builder.data().damaged_events;
    return;
  }
  // Thread ids are unique across processes, and a bare `E` does not name its process.
  const std::uint32_t number = builder.track(0, columns->thread);
  if (!opens) {
    builder.close(number, columns->time);
    return;
  }
  Track& track = builder.data().tracks[number];
  track.process = columns->process.value_or(*process);
  if (track.name.empty()) track.name = columns->task;
  builder.open(number, columns->time, mark.substr(bar + 1));
}

inline void read_atrace_comment(std::string_view line, TraceData& trace) {
  if (consume_prefix(line, atrace_version)) {
    require_trace_version(parse_count(line).value_or(trace_version));
    trace.recorded_by_weft = true;
  } else if (consume_prefix(line, atrace_dropped)) {
    trace.dropped_spans = static_cast<std::uint64_t>(parse_count(line).value_or(0));
  }
}

/// Returns whether to read on. `html` says that a script has opened; its end, after a span, ends the capture.
inline bool read_atrace_line(std::string_view line, bool& html, TraceBuilder& builder) {
  const std::size_t script_end = html ? line.find("</script>") : std::string_view::npos;
  line = trimmed(line.substr(0, script_end));
  const std::size_t event = line.find(atrace_event);
  if (line.starts_with('#')) {
    read_atrace_comment(line, builder.data());
  } else if (event != std::string_view::npos) {
    read_atrace_mark(line.substr(0, event), trimmed(line.substr(event + atrace_event.size())), builder);
  } else {
    html = html || mentions(line, "<script");
  }
  return script_end == std::string_view::npos || builder.data().spans.empty();
}

/// Reads the spans, and skips all else.
inline void read_atrace(std::istream& input, TraceBuilder& builder) {
  bool html = false;
  for (std::string buffer; std::getline(input, buffer);) {
    for (std::string_view rest = buffer; !rest.empty();) {
      if (!read_atrace_line(take_line(rest), html, builder)) return;
    }
  }
}

/// Writes a count of small units as a number of larger ones, exactly: (1500, 3) gives "1.500".
inline std::string with_decimal_point(std::int64_t count, std::size_t decimals) {
  std::string digits = text(count < 0 ? -count : count);
  if (digits.size() <= decimals) digits.insert(0, decimals + 1 - digits.size(), '0');
  digits.insert(digits.size() - decimals, ".");
  return count < 0 ? "-" + digits : digits;
}

/// The kernel gives a task's name at most 15 characters, which other parsers rely on.
inline std::string atrace_task(const Track& track) {
  constexpr std::size_t width = 15;
  std::string task = track.name.size() < 2 ? "<...>" : track.name.substr(0, width);
  for (char& letter : task) {
    if (letter < ' ' || letter > '~' || letter == '#') letter = '_';
  }
  return std::string(width + 1 - task.size(), ' ') + task;
}

inline std::string write_atrace(const TraceData& trace) {
  std::string file = "# tracer: nop\n";
  if (trace.recorded_by_weft) file += text(atrace_version, trace_version, '\n');
  if (trace.dropped_spans > 0) file += text(atrace_dropped, trace.dropped_spans, '\n');
  file += "#\n#           TASK-PID    TGID   CPU#  ||||    TIMESTAMP  FUNCTION\n";
  const auto edges = edges_of(trace.spans, trace.tracks.size());
  const std::int64_t origin = edges.empty() ? 0 : std::min<std::int64_t>(edges.front().time, 0);
  for (const SpanEdge& edge : edges) {
    if (edge.time == still_open) break;
    const TraceSpan& span = trace.spans[edge.span];
    const Track& track = trace.tracks[span.track];
    file += text(atrace_task(track), '-', track.thread, " (", track.process, ") [000] ...1 ",
                 with_decimal_point(edge.time - origin, nanosecond_digits), atrace_event);
    file += edge.opens ? text("B|", track.process, '|', one_line(trace.names[span.name]), '\n')
                       : text("E|", track.process, '\n');
  }
  return file;
}

}  // namespace weft::inline v1::detail::tracing
