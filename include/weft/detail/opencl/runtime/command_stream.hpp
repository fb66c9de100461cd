#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "weft/core/function_ref.hpp"
#include "weft/opencl/api.hpp"
#include "weft/profile/span.hpp"

namespace weft::inline v1::detail {

/// A command queue whose commands run in order, and are timed when someone is looking. Thread-safe.
class CommandStream {
 public:
  CommandStream(cl::CommandQueue queue, std::string device_name, int launches_per_flush)
      : queue_(std::move(queue)),
        launches_per_flush_(launches_per_flush),
        device_name_(std::move(device_name)),
        properties_(
            query<cl_command_queue_properties>(clGetCommandQueueInfo, queue_(), CL_QUEUE_PROPERTIES)) {}

  const cl::CommandQueue& queue() const { return queue_; }

  /// Calls `command(queue, event)`, which enqueues one command and returns its status.
  template <class Command>
  void enqueue(std::string_view name, const Command& command) {
    const bool traced = is_profiled() && is_recording();
    const bool timed = is_profiled() && timed_events != nullptr;
    const auto queued = traced ? SpanClock::now() : SpanClock::time_point{};
    cl::Event event;
    keep_order();
    check_status(command(queue_(), traced || timed ? &event() : nullptr), "enqueue ", name);
    keep_order();
    if (launches_per_flush_ > 0 && ++unflushed_ >= launches_per_flush_) {
      unflushed_ = 0;
      check_status(clFlush(queue_()), "flush the queue");
    }
    if (timed) timed_events->push_back(event);
    if (traced) {
      const std::scoped_lock lock(mutex_);
      traced_.push_back({std::string(name), std::move(event), queued});
    }
  }

  /// Waits for every command, and adds those that were traced to the device's track.
  void finish() {
    std::unique_lock lock(mutex_);
    const std::vector<Traced> traced = std::exchange(traced_, {});
    lock.unlock();
    unflushed_ = 0;
    check_status(clFinish(queue_()), "finish the queue");
    for (const Traced& command : traced) {
      const auto host_time = [&](cl_profiling_info moment) {
        return command.queued + between(command.event, CL_PROFILING_COMMAND_QUEUED, moment);
      };
      record_device_span({device_name_, command.name, host_time(CL_PROFILING_COMMAND_START),
                          host_time(CL_PROFILING_COMMAND_END)});
    }
  }

  /// The milliseconds that the device spends on what `work` enqueues, or without profiling, that the host
  /// spends enqueuing and waiting for it.
  double time(FunctionRef<void()> work) {
    finish();
    const auto start = SpanClock::now();
    const std::vector<cl::Event> events = events_of(work);
    finish();
    if (is_profiled()) return milliseconds(events);
    return std::chrono::duration<double, std::milli>(SpanClock::now() - start).count();
  }

  bool is_profiled() const { return (properties_ & CL_QUEUE_PROFILING_ENABLE) != 0; }

  /// The commands that `work` enqueues on streams that are profiled. It does not wait for them.
  static std::vector<cl::Event> events_of(FunctionRef<void()> work) {
    std::vector<cl::Event> events;
    const Timing timing(events);
    work();
    return events;
  }

  /// The device's time for commands that have finished.
  static double milliseconds(const std::vector<cl::Event>& events) {
    std::chrono::duration<double, std::milli> total{};
    for (const cl::Event& event : events)
      total += between(event, CL_PROFILING_COMMAND_START, CL_PROFILING_COMMAND_END);
    return total.count();
  }

 private:
  struct Traced {
    std::string name;
    cl::Event event;
    SpanClock::time_point queued;
  };

  /// Collects the events of this thread's commands while it lives.
  class Timing {
   public:
    explicit Timing(std::vector<cl::Event>& events) : outer_(std::exchange(timed_events, &events)) {}
    Timing(const Timing&) = delete;
    Timing& operator=(const Timing&) = delete;
    ~Timing() { timed_events = outer_; }

   private:
    std::vector<cl::Event>* outer_;
  };

  static std::chrono::nanoseconds between(const cl::Event& event, cl_profiling_info from,
                                          cl_profiling_info to) {
    const auto at = [&](cl_profiling_info moment) {
      return query<cl_long>(clGetEventProfilingInfo, event(), moment);
    };
    return std::chrono::nanoseconds(at(to) - at(from));
  }

  void keep_order() const {
    if ((properties_ & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0) return;
    check_status(clEnqueueBarrierWithWaitList(queue_(), 0, nullptr, nullptr), "enqueue a barrier");
  }

  static inline thread_local std::vector<cl::Event>* timed_events = nullptr;

  cl::CommandQueue queue_;
  int launches_per_flush_;
  std::atomic<int> unflushed_{0};
  std::string device_name_;
  cl_command_queue_properties properties_;
  std::mutex mutex_;
  std::vector<Traced> traced_;
};

}  // namespace weft::inline v1::detail
