#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "weft/profile/trace.hpp"

namespace weft::inline v1::detail::tracing {

/// Assembles a trace from the events of a file.
class TraceBuilder {
 public:
  /// Whatever is not a span or a name may be set directly.
  TraceData& data() { return data_; }

  std::uint32_t track(std::int64_t process, std::int64_t thread) {
    const auto [entry, added] =
        track_numbers_.try_emplace({process, thread}, static_cast<std::uint32_t>(data_.tracks.size()));
    if (added) {
      data_.tracks.push_back({.process = process, .thread = thread});
      stacks_.emplace_back();
    }
    return entry->second;
  }

  void open(std::uint32_t track, std::int64_t time, std::string_view name) {
    Stack& stack = stacks_[track];
    const std::uint32_t parent = std::exchange(stack.top, static_cast<std::uint32_t>(data_.spans.size()));
    data_.spans.push_back(
        {.begin = stack.advance(time), .name = names_.number_of(name), .track = track, .parent = parent});
  }

  void close(std::uint32_t track, std::int64_t time) {
    Stack& stack = stacks_[track];
    if (stack.top == no_span) {
      ++data_.tracks[track].stray_ends;
      return;
    }
    TraceSpan& span = data_.spans[stack.top];
    span.end = stack.advance(time);
    stack.top = span.parent;
  }

  /// Adds a whole span, which may come in any order.
  void add(std::uint32_t track, std::int64_t begin, std::int64_t end, std::string_view name) {
    data_.spans.push_back({.begin = begin, .end = end, .name = names_.number_of(name), .track = track});
    nested_ = false;
  }

  [[nodiscard]] Trace finish() && {
    if (!nested_) nest_spans(data_);
    data_.names = std::move(names_).list();
    return Trace(std::move(data_));
  }

 private:
  struct Stack {
    std::uint32_t top = no_span;
    std::int64_t now = -time_limit;

    /// A thread's clock can step back a little when it moves to another core. Its spans must not.
    std::int64_t advance(std::int64_t time) { return now = std::max(now, time); }
  };

  TraceData data_;
  NameTable names_;
  std::map<std::pair<std::int64_t, std::int64_t>, std::uint32_t> track_numbers_;
  std::vector<Stack> stacks_;
  bool nested_ = true;
};

}  // namespace weft::inline v1::detail::tracing
