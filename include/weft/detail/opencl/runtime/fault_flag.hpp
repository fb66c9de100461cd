#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>
#include <string>
#include <vector>

#include "weft/detail/opencl/runtime/command_stream.hpp"

namespace weft::inline v1::detail {

/// The message of an error that only a kernel can find, around the two numbers that it reports:
/// `{"Gather: an index is ", ", expected one below "}`.
struct FaultMessage {
  std::string before_found;
  std::string before_limit;

  bool operator==(const FaultMessage&) const = default;
};

/// A word on the device in which kernels report bad data, such as an index out of range. The first report
/// is kept, and the next wait raises it. Thread-safe.
class FaultFlag {
 public:
  explicit FaultFlag(const cl::Context& context) {
    Report none{};
    cl_int status = CL_SUCCESS;
    buffer_ = cl::Buffer(clCreateBuffer(context(), CL_MEM_COPY_HOST_PTR, sizeof none, &none, &status));
    check_status(status, "create a buffer");
  }

  cl_mem buffer() const { return buffer_(); }

  /// The number under which a kernel reports this error. It is never 0.
  int code_of(const FaultMessage& message) {
    const std::scoped_lock lock(mutex_);
    const auto index = std::find(messages_.begin(), messages_.end(), message) - messages_.begin();
    if (index == std::ssize(messages_)) messages_.push_back(message);
    return static_cast<int>(index) + 1;
  }

  /// Notes that a kernel which may report has been enqueued. Until then `check` costs nothing.
  void arm() { armed_ = true; }

  /// Raises and clears any report.
  void check(CommandStream& stream) {
    const std::scoped_lock lock(mutex_);
    if (!armed_.exchange(false)) return;
    Report report{};
    stream.enqueue("read errors", [&](cl_command_queue queue, cl_event* event) {
      return clEnqueueReadBuffer(queue, buffer(), CL_TRUE, 0, sizeof report, &report, 0, nullptr, event);
    });
    if (report.code == 0) return;
    const Report none{};
    stream.enqueue("clear errors", [&](cl_command_queue queue, cl_event* event) {
      return clEnqueueWriteBuffer(queue, buffer(), CL_TRUE, 0, sizeof none, &none, 0, nullptr, event);
    });
    const FaultMessage& message = messages_[report.code - 1];
    fail(message.before_found, report.found, message.before_limit, report.limit);
  }

 private:
  /// As in the prelude.
  struct Report {
    cl_int code;
    cl_int limit;
    cl_long found;
  };

  cl::Buffer buffer_;
  std::mutex mutex_;
  std::vector<FaultMessage> messages_;
  std::atomic<bool> armed_{false};
};

}  // namespace weft::inline v1::detail
