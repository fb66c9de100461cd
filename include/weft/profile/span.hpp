#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <string_view>

namespace weft::inline v1 {

/// Whose time a span is: a row of the timing summary.
enum class SpanLayer : std::uint8_t {
  application,  ///< The user's code.
  runtime,      ///< The graph's own work.
  ipc,          ///< Traffic between host and device.
  driver,       ///< Building OpenCL programs, enqueuing them and waiting for them.
  cpu,          ///< The host's kernels.
  utility,      ///< Shown in a trace; its time stays with the enclosing span.
};

/// What a span's time is spent on: a column of the timing summary.
enum class SpanPhase : std::uint8_t {
  initialization,
  preparation,
  compilation,
  execution,
  io,              ///< The part of execution that passes inputs and outputs.
  transformation,  ///< The part of execution that rearranges data. It is shown under Compute.
  compute,         ///< The part of execution that computes.
  results,         ///< The part of execution that fetches or uses results.
  termination,
  overall,      ///< Application only: holds all others, and starts a new table.
  warm_up,      ///< Application only: holds executions that are not measured.
  benchmark,    ///< Application only: holds executions that are.
  unspecified,  ///< The phase of the enclosing span.
};

/// The host clock on which spans are timed.
using SpanClock = std::chrono::steady_clock;

/// Work that a device has finished, with its times converted to the host's clock.
struct DeviceSpan {
  std::string_view device;  ///< Names the track.
  std::string_view name;
  SpanClock::time_point begin;
  SpanClock::time_point end;
};

namespace detail {

/// The recorder's entry points. The table is static, so a span may outlive the recording it began in.
struct SpanSink {
  std::uint64_t (*open)(SpanLayer, SpanPhase, std::string_view name);
  void (*close)(std::uint64_t ticket) noexcept;
  void (*add)(const DeviceSpan&);
};

inline std::atomic<const SpanSink*> span_sink{nullptr};

inline const SpanSink* active_span_sink() noexcept {
#ifdef WEFT_NO_PROFILING
  return nullptr;
#else
  return span_sink.load(std::memory_order_relaxed);
#endif
}

}  // namespace detail

/// Whether a `Recorder` is running. Test it before work that only a trace needs, such as building a name.
inline bool is_recording() noexcept { return detail::active_span_sink() != nullptr; }

/// Times the rest of its scope, on the calling thread, while a `Recorder` runs. The name is copied.
///
///     const weft::Span span(weft::SpanLayer::application, weft::SpanPhase::preparation, "decode");
///
/// Each instant counts for the innermost span, so any span may hold any other. With no recorder a span
/// costs one predictable branch, and nothing in a program built with `WEFT_NO_PROFILING`.
class Span {
 public:
  [[nodiscard]] Span(SpanLayer layer, SpanPhase phase, std::string_view name)
      : sink_(detail::active_span_sink()) {
    if (sink_ != nullptr) [[unlikely]] {
      ticket_ = sink_->open(layer, phase, name);
    }
  }
  Span(const Span&) = delete;
  Span& operator=(const Span&) = delete;
  ~Span() {
#ifndef WEFT_NO_PROFILING
    if (sink_ != nullptr) [[unlikely]] {
      sink_->close(ticket_);
    }
#endif
  }

 private:
  const detail::SpanSink* sink_;
  std::uint64_t ticket_ = 0;
};

/// Adds finished work to a device's track. Device tracks are for viewing: the summary counts the host's
/// time, so wait for a device inside a Driver span, before the IPC span that downloads its results.
inline void record_device_span(const DeviceSpan& span) {
  if (const auto* sink = detail::active_span_sink()) sink->add(span);
}

}  // namespace weft::inline v1
