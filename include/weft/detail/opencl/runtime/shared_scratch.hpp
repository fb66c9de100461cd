#pragma once

#include <array>
#include <cstddef>
#include <mutex>

#include "weft/opencl/context.hpp"

namespace weft::inline v1::detail {

/// Two tensors that pass between the kernels of one operator. All operators of a context keep theirs in one
/// buffer, so a network pays for the largest and not for the sum. That is safe because the queue runs in
/// order, and an operator holds a lock while it enqueues its kernels.
class SharedScratch {
 public:
  using Tensors = std::array<AnyDeviceTensor, 2>;

  /// Either tensor may be absent.
  void reserve(const OpenCL& gpu, const TensorInfo& first, const TensorInfo& second) {
    constexpr std::size_t alignment = 256;
    infos_ = {first, second};
    second_offset_ = round_up(first.bytes(), alignment);
    const std::size_t bytes = second_offset_ + second.bytes();
    Runtime& runtime = gpu.runtime();
    const std::scoped_lock lock(runtime.scratch_mutex);
    if (runtime.scratch.memory() == nullptr || runtime.scratch.memory()->bytes < bytes) {
      runtime.scratch = gpu.wrap(gpu.allocate_buffer(bytes), {DataType::uint8, {0}});
    }
  }

  /// Calls `enqueue(tensors)`, which must not use another `SharedScratch`.
  void use(const OpenCL& gpu, FunctionRef<void(const Tensors&)> enqueue) const {
    Runtime& runtime = gpu.runtime();
    const std::scoped_lock lock(runtime.scratch_mutex);
    const auto place = [&](const TensorInfo& info, std::size_t offset) {
      return info.present() ? runtime.scratch.alias(info, offset) : AnyDeviceTensor();
    };
    enqueue({place(infos_[0], 0), place(infos_[1], second_offset_)});
  }

 private:
  std::array<TensorInfo, 2> infos_;
  std::size_t second_offset_ = 0;
};

}  // namespace weft::inline v1::detail
