#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <istream>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json.hpp>

#include "weft/core/error.hpp"
#include "weft/detail/profile/atrace.hpp"
#include "weft/detail/profile/trace_builder.hpp"
#include "weft/profile/trace.hpp"

// Chrome's trace event format, which Perfetto opens: an array of events, alone or as the member
// `traceEvents` of an object. Times are in microseconds.

namespace weft::inline v1::detail::tracing {

/// Receives nlohmann-json's SAX events, so that a file is never in memory as a whole.
class ChromeReader {
 public:
  ChromeReader(const std::istream& input, TraceBuilder& builder) : input_(input), builder_(builder) {}

  static bool null() { return true; }
  static bool boolean(bool /*value*/) { return true; }
  static bool binary(nlohmann::json::binary_t& /*value*/) { return true; }
  bool number_integer(std::int64_t value) { return number(static_cast<double>(value)); }
  bool number_unsigned(std::uint64_t value) { return number(static_cast<double>(value)); }
  bool number_float(double value, const std::string& /*text*/) { return number(value); }

  bool key(std::string& name) {
    key_ = name;
    return true;
  }

  bool string(std::string& value) {
    if (in_event()) {
      if (is_key("name")) event_.name = value;
      if (is_key("ph")) event_.kind = value.size() == 1 ? value.front() : '\0';
      if (is_key("pid")) event_.process = id_of(value);
      if (is_key("tid")) event_.thread = id_of(value);
      if (is_key("ts") || is_key("dur")) quoted_number(value);
    } else if (depth_ == 1 && is_key("systemTraceEvents")) {
      std::istringstream lines(std::move(value));
      read_atrace(lines, builder_);
    }
    return true;
  }

  bool start_array(std::size_t /*size*/) {
    if (depth_ == 0 || (depth_ == 1 && events_depth_ == 0 && is_key("traceEvents")))
      events_depth_ = depth_ + 1;
    ++depth_;
    return true;
  }

  bool end_array() {
    if (depth_-- == events_depth_) events_depth_ = 0;
    return true;
  }

  bool start_object(std::size_t /*size*/) {
    ++depth_;
    if (in_event()) event_ = {};
    return true;
  }

  bool end_object() {
    if (in_event()) add_event();
    --depth_;
    return true;
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) {
    // The format lets a bare array go unclosed, so that a program can append to it until it dies.
    if (events_depth_ == 1 && depth_ == 1 && input_.eof()) return false;
    const std::string_view message = error.what();
    fail<FileError>("the trace is not valid JSON: ", message.substr(message.find("] ") + 2));
  }

 private:
  struct Event {
    char kind = '\0';
    std::string name{};
    std::int64_t process = 0;
    std::int64_t thread = 0;
    std::optional<std::int64_t> time{};
    std::optional<std::int64_t> duration{};
  };

  static std::optional<std::int64_t> whole(double value) {
    if (std::abs(value) >= static_cast<double>(time_limit)) return std::nullopt;
    return std::llround(value);
  }

  /// Some writers name their processes and threads instead of numbering them.
  static std::int64_t id_of(std::string_view name) {
    return parse_count(name).value_or(static_cast<std::uint32_t>(std::hash<std::string_view>{}(name)));
  }

  [[nodiscard]] bool in_event() const { return events_depth_ > 0 && depth_ == events_depth_ + 1; }
  [[nodiscard]] bool is_key(std::string_view name) const { return key_ == name; }

  bool number(double value) {
    constexpr double per_microsecond = 1000;
    if (in_event()) {
      if (is_key("ts")) event_.time = whole(value * per_microsecond);
      if (is_key("dur")) event_.duration = whole(value * per_microsecond);
      if (is_key("pid")) event_.process = whole(value).value_or(0);
      if (is_key("tid")) event_.thread = whole(value).value_or(0);
    } else if (is_key("weft_trace_version")) {
      require_trace_version(whole(value).value_or(time_limit));
      builder_.data().recorded_by_weft = true;
    } else if (is_key("weft_dropped_spans")) {
      builder_.data().dropped_spans = static_cast<std::uint64_t>(whole(std::abs(value)).value_or(0));
    }
    return true;
  }

  void quoted_number(const std::string& digits) {
    const auto value = nlohmann::json::parse(digits, nullptr, false);
    if (value.is_number()) number(value.get<double>());
  }

  void add_event() {
    if (event_.kind != 'X' && event_.kind != 'B' && event_.kind != 'E') return;
    const std::int64_t duration = event_.kind == 'X' ? event_.duration.value_or(-1) : 0;
    if (!event_.time || duration < 0 || *event_.time + duration >= time_limit) {
      ++builder_.data().damaged_events;
      return;
    }
    const std::uint32_t track = builder_.track(event_.process, event_.thread);
    if (event_.kind == 'X') builder_.add(track, *event_.time, *event_.time + duration, event_.name);
    if (event_.kind == 'B') builder_.open(track, *event_.time, event_.name);
    if (event_.kind == 'E') builder_.close(track, *event_.time);
  }

  const std::istream& input_;
  TraceBuilder& builder_;
  std::size_t depth_ = 0;
  std::size_t events_depth_ = 0;  ///< The depth inside the array of events, while it is being read.
  std::string key_;
  Event event_;
};

inline void read_chrome(std::istream& input, TraceBuilder& builder) {
  ChromeReader reader(input, builder);
  nlohmann::json::sax_parse(input, &reader);
}

/// Bytes that are not UTF-8 become U+FFFD.
inline std::string dump_json(const nlohmann::json& value, int indent = -1) {
  return value.dump(indent, ' ', false, nlohmann::json::error_handler_t::replace);
}

inline std::string write_chrome(const TraceData& trace) {
  constexpr std::size_t decimals = 3;
  nlohmann::json about = nlohmann::json::object();
  if (trace.recorded_by_weft) about["weft_trace_version"] = trace_version;
  if (trace.dropped_spans > 0) about["weft_dropped_spans"] = trace.dropped_spans;
  std::string file = text(R"({"otherData":)", dump_json(about), R"(,"traceEvents":[)");
  const char* separator = "\n";
  const auto add_event = [&](char kind, const Track& track, const auto&... members) {
    file += text(std::exchange(separator, ",\n"), R"({"ph":")", kind, R"(","pid":)", track.process,
                 R"(,"tid":)", track.thread, ',', members..., '}');
  };
  for (const Track& track : trace.tracks) {
    if (track.name.empty()) continue;
    add_event('M', track, R"("name":"thread_name","args":{"name":)", dump_json(track.name), '}');
    if (track.process_name.empty()) continue;
    add_event('M', track, R"("name":"process_name","args":{"name":)", dump_json(track.process_name), '}');
  }
  std::vector<std::string> names;
  for (const std::string& name : trace.names) names.push_back(dump_json(name));
  for (const TraceSpan& span : trace.spans) {
    const bool open = span.end == still_open;
    add_event(open ? 'B' : 'X', trace.tracks[span.track], R"("ts":)",
              with_decimal_point(span.begin, decimals),
              open ? "" : R"(,"dur":)" + with_decimal_point(span.end - span.begin, decimals), R"(,"name":)",
              names[span.name]);
  }
  return file + "\n]}\n";
}

}  // namespace weft::inline v1::detail::tracing
