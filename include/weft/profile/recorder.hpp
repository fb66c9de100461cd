#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include "weft/core/error.hpp"
#include "weft/detail/profile/marker.hpp"
#include "weft/profile/span.hpp"
#include "weft/profile/trace.hpp"

namespace weft::inline v1 {

/// How much a `Recorder` may hold.
struct RecorderOptions {
  /// The memory for spans, 32 bytes each, and their names. Later spans are counted and dropped.
  std::size_t max_bytes = std::size_t{64} << 20U;
};

namespace detail::tracing {

/// The spans so far. A span takes its place when it opens, so a full recording still ends its outer spans.
class Recording {
 public:
  explicit Recording(RecorderOptions options) : bytes_left_(options.max_bytes) {}

  /// Returns the span's number, or `no_span` if there is no room.
  std::uint32_t open(SpanLayer layer, SpanPhase phase, std::string_view name) {
    marker_.clear();
    append_marker(marker_, layer, phase, name);
    const auto thread = std::this_thread::get_id();
    if (!take_room(name_cost(marker_) + (threads_.contains(thread) ? 0 : entry_bytes))) return no_span;
    const auto track =
        threads_.try_emplace(thread, static_cast<std::uint32_t>(threads_.size())).first->second;
    host_spans_.push_back({.name = names_.number_of(marker_), .track = track});
    host_spans_.back().begin = since_start(SpanClock::now());
    return static_cast<std::uint32_t>(host_spans_.size() - 1);
  }

  void close(std::uint32_t span, SpanClock::time_point end) noexcept {
    if (span != no_span) host_spans_[span].end = since_start(end);
  }

  void add(const DeviceSpan& span) {
    // A device's spans must stay untagged, whatever a layer is called.
    marker_.assign(parse_marker(span.name).kind == Marker::Kind::untagged ? "" : "device: ")
        .append(span.name);
    if (!take_room(name_cost(marker_) + name_cost(span.device))) return;
    device_spans_.push_back({.begin = since_start(span.begin),
                             .end = since_start(std::max(span.begin, span.end)),
                             .name = names_.number_of(marker_),
                             .track = names_.number_of(span.device)});
  }

  [[nodiscard]] Trace trace() const {
    TraceData trace{.names = NameTable(names_).list(),
                    .tracks = {},
                    .spans = {host_spans_.begin(), host_spans_.end()},
                    .recorded_by_weft = true,
                    .dropped_spans = dropped_};
    while (trace.tracks.size() < threads_.size()) {
      add_track(trace,
                {.process = 1, .name = text("thread ", trace.tracks.size() + 1), .process_name = "Host"});
    }
    add_device_tracks(trace);
    nest_spans(trace);
    return Trace(std::move(trace));
  }

 private:
  /// About what an entry in one of the tables takes, beside its text.
  static constexpr std::size_t entry_bytes = 96;

  [[nodiscard]] std::int64_t since_start(SpanClock::time_point time) const {
    return std::chrono::duration_cast<std::chrono::nanoseconds>(std::max(time, start_) - start_).count();
  }

  [[nodiscard]] std::size_t name_cost(std::string_view name) const {
    return names_.contains(name) ? 0 : entry_bytes + name.size();
  }

  /// After the first refusal all are refused, so the trace has no gaps before its end.
  bool take_room(std::size_t extra_bytes) {
    const std::size_t bytes = sizeof(TraceSpan) + extra_bytes;
    if (dropped_ > 0 || bytes > bytes_left_) {
      ++dropped_;
      return false;
    }
    bytes_left_ -= bytes;
    return true;
  }

  /// Threads are numbered from 1 and, as on Linux, a process has the number of its first thread.
  static std::uint32_t add_track(TraceData& trace, Track track) {
    const auto number = static_cast<std::uint32_t>(trace.tracks.size());
    track.thread = number + 1;
    trace.tracks.push_back(std::move(track));
    return number;
  }

  /// Gives each device as many tracks as it had commands running at once.
  void add_device_tracks(TraceData& trace) const {
    struct Lane {
      std::uint32_t device;
      std::uint32_t track;
      std::int64_t free_at;
    };
    std::vector<TraceSpan> spans(device_spans_.begin(), device_spans_.end());
    std::stable_sort(spans.begin(), spans.end(),
                     [](const TraceSpan& left, const TraceSpan& right) { return left.begin < right.begin; });
    const auto device_process = static_cast<std::int64_t>(threads_.size()) + 1;
    std::vector<Lane> lanes;
    for (TraceSpan span : spans) {
      const std::uint32_t device = span.track;
      auto lane = std::find_if(lanes.begin(), lanes.end(), [&](const Lane& candidate) {
        return candidate.device == device && candidate.free_at <= span.begin;
      });
      if (lane == lanes.end()) {
        const Track track{.process = device_process, .name = trace.names[device], .process_name = "Device"};
        lane = lanes.insert(lane, {device, add_track(trace, track), 0});
      }
      lane->free_at = span.end;
      span.track = lane->track;
      trace.spans.push_back(span);
    }
  }

  SpanClock::time_point start_ = SpanClock::now();
  std::size_t bytes_left_;
  std::uint64_t dropped_ = 0;
  NameTable names_;
  std::map<std::thread::id, std::uint32_t> threads_;
  std::deque<TraceSpan> host_spans_;
  std::deque<TraceSpan> device_spans_;  ///< Their `track` is the number of the device's name.
  std::string marker_;
};

/// Where spans go. A ticket holds the recording's serial number beside the span's, so that a span which
/// outlives its recording leaves the next one alone.
struct ActiveRecording {
  static constexpr unsigned serial_shift = 32;
  static inline std::mutex mutex;
  static inline Recording* recording = nullptr;
  static inline std::uint64_t serial = 0;

  static std::uint64_t open(SpanLayer layer, SpanPhase phase, std::string_view name) {
    const std::lock_guard lock(mutex);
    return serial << serial_shift | (recording != nullptr ? recording->open(layer, phase, name) : no_span);
  }

  static void close(std::uint64_t ticket) noexcept {
    const auto now = SpanClock::now();
    const std::lock_guard lock(mutex);
    if (recording != nullptr && ticket >> serial_shift == serial) {
      recording->close(static_cast<std::uint32_t>(ticket), now);
    }
  }

  static void add(const DeviceSpan& span) {
    const std::lock_guard lock(mutex);
    if (recording != nullptr) recording->add(span);
  }

  static constexpr SpanSink sink{open, close, add};
};

}  // namespace detail::tracing

/// Records the spans of every thread, from its construction until `stop` or its destruction.
/// One recorder runs at a time.
class Recorder {
 public:
  explicit Recorder(RecorderOptions options = {}) : recording_(options) {
    const std::lock_guard lock(Active::mutex);
    detail::require(Active::recording == nullptr, "Recorder: another recorder is running; stop it first");
    Active::recording = &recording_;
    ++Active::serial;
    detail::span_sink.store(&Active::sink);
  }
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder() { detach(); }

  /// Ends the recording and returns it. Spans that are open now stay open in the trace.
  Trace stop() {
    detach();
    return recording_.trace();
  }

 private:
  using Active = detail::tracing::ActiveRecording;

  void detach() noexcept {
    const std::lock_guard lock(Active::mutex);
    if (Active::recording != &recording_) return;
    Active::recording = nullptr;
    detail::span_sink.store(nullptr);
  }

  detail::tracing::Recording recording_;
};

}  // namespace weft::inline v1
