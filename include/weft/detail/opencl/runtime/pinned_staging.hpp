#pragma once

#include <cstddef>
#include <cstring>
#include <mutex>
#include <utility>
#include <vector>

#include "weft/detail/core/buffer.hpp"
#include "weft/detail/opencl/runtime/command_stream.hpp"
#include "weft/ops/common/layer_kernel.hpp"

namespace weft::inline v1::detail {

/// Host memory that the device reaches without the driver's help, through which a graph's inputs and outputs
/// travel. An upload then waits for nothing, and all the downloads of a run share one wait. Room is handed
/// out in order, and is free again once the queue has drained. Thread-safe.
class PinnedStaging {
 public:
  PinnedStaging(const cl::Context& context, CommandStream& stream) : context_(context), stream_(stream) {}
  PinnedStaging(const PinnedStaging&) = delete;
  PinnedStaging& operator=(const PinnedStaging&) = delete;

  ~PinnedStaging() {
    if (memory_ == nullptr) return;
    clEnqueueUnmapMemObject(stream_.queue()(), buffer_(), memory_, 0, nullptr, nullptr);
    clFinish(stream_.queue()());
  }

  void upload(const void* from, const TensorHandle& to) {
    const std::size_t bytes = to.info.bytes();
    auto* const buffer = static_cast<cl_mem>(to.memory);
    if (bytes > capacity) return write(from, buffer, to.offset, bytes, CL_TRUE);
    upload(buffer, to.offset, bytes, [&](void* staged) { std::memcpy(staged, from, bytes); });
  }

  /// Uploads what `fill` writes, which must fit the staging memory.
  void upload(cl_mem buffer, std::size_t offset, std::size_t bytes, FunctionRef<void(void*)> fill) {
    const std::scoped_lock lock(mutex_);
    if (!has_room(bytes)) drain([&] { stream_.finish(); });
    void* const staged = take(bytes);
    fill(staged);
    write(staged, buffer, offset, bytes, CL_FALSE);
  }

  /// Each of the `downloads` has a `from` and a `to`. `wait` finishes the queue.
  void download(const auto& downloads, FunctionRef<void()> wait) {
    const std::scoped_lock lock(mutex_);
    staged_.clear();
    for (const auto& [from, to] : downloads) {
      const std::size_t bytes = from->info.bytes();
      const bool is_staged = bytes <= largest_download && has_room(bytes);
      if (is_staged) staged_.push_back({take(bytes), to, bytes});
      read(*from, is_staged ? staged_.back().from : to, is_staged ? CL_FALSE : CL_TRUE);
    }
    drain(wait);
    for (const auto& [from, to, bytes] : staged_) std::memcpy(to, from, bytes);
  }

 private:
  /// Pinning costs most of a millisecond for each megabyte.
  static constexpr std::size_t capacity = 2 << 20;
  /// Beyond this the driver is faster, since it copies one piece while the next is on its way.
  static constexpr std::size_t largest_download = 256 << 10;

  struct Copy {
    void* from;
    void* to;
    std::size_t bytes;
  };

  bool has_room(std::size_t bytes) const { return used_ + bytes <= capacity; }

  void drain(FunctionRef<void()> wait) {
    wait();
    used_ = 0;
  }

  void* take(std::size_t bytes) {
    if (memory_ == nullptr) pin();
    return memory_ + std::exchange(used_, round_up(used_ + bytes, cache_line));
  }

  void pin() {
    cl_int status = CL_SUCCESS;
    buffer_ = cl::Buffer(clCreateBuffer(context_(), CL_MEM_ALLOC_HOST_PTR, capacity, nullptr, &status));
    check_status(status, "allocate ", capacity, " bytes");
    stream_.enqueue("pin", [&](cl_command_queue queue, cl_event* event) {
      memory_ = static_cast<std::byte*>(clEnqueueMapBuffer(queue, buffer_(), CL_TRUE,
                                                           CL_MAP_WRITE_INVALIDATE_REGION, 0, capacity, 0,
                                                           nullptr, event, &status));
      return status;
    });
  }

  void write(const void* from, cl_mem buffer, std::size_t offset, std::size_t bytes, cl_bool blocks) {
    stream_.enqueue("upload", [&](cl_command_queue queue, cl_event* event) {
      return clEnqueueWriteBuffer(queue, buffer, blocks, offset, bytes, from, 0, nullptr, event);
    });
  }

  void read(const TensorHandle& from, void* to, cl_bool blocks) {
    stream_.enqueue("download", [&](cl_command_queue queue, cl_event* event) {
      return clEnqueueReadBuffer(queue, static_cast<cl_mem>(from.memory), blocks, from.offset,
                                 from.info.bytes(), to, 0, nullptr, event);
    });
  }

  const cl::Context& context_;
  CommandStream& stream_;
  std::mutex mutex_;
  cl::Buffer buffer_;
  std::byte* memory_ = nullptr;
  std::size_t used_ = 0;
  std::vector<Copy> staged_;
};

}  // namespace weft::inline v1::detail
