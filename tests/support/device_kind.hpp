#pragma once

#include "support/backends.hpp"
#if WEFT_TEST_OPENCL
#include "weft/opencl/context.hpp"
#endif

namespace weft::test {

/// While it lives, `gpu()` claims to be a GPU with fast local memory, or a CPU without. So one device runs
/// the kernels that weft chooses for either.
class DeviceKind {
 public:
#if WEFT_TEST_OPENCL
  explicit DeviceKind(bool is_gpu) {
    gpu().runtime().device.is_gpu = is_gpu;
    gpu().runtime().device.has_fast_local_memory = is_gpu;
  }

  DeviceKind(const DeviceKind&) = delete;
  DeviceKind& operator=(const DeviceKind&) = delete;
  ~DeviceKind() { gpu().runtime().device = actual_; }

 private:
  OpenCLDevice actual_ = gpu().device();
#else
  explicit DeviceKind(bool /*is_gpu*/) {}
#endif
};

}  // namespace weft::test
