#pragma once

// What a kernel can take besides tensors and plain values. Each has its counterpart in the prelude.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "weft/opencl/context.hpp"

namespace weft::inline v1::detail {

/// Divides by a multiplication and a shift, since GPUs have no integer division. Exact below 2^31.
struct Divisor {
  Divisor() = default;

  /// A divisor below 1 counts as 1.
  explicit Divisor(Index divisor)
      : value(static_cast<std::uint32_t>(std::max<Index>(divisor, 1))),
        shift(static_cast<std::uint32_t>(std::bit_width(value - 1))) {
    magic = static_cast<std::uint32_t>((((std::uint64_t{1} << shift) - value) << 32) / value + 1);
  }

  std::uint32_t value = 1;
  std::uint32_t shift = 0;
  std::uint32_t magic = 1;
};

/// A `local` pointer argument of this size.
struct LocalMemory {
  std::size_t bytes = 0;
};

/// An error that a kernel may report with `REPORT_FAULT`, and that the next wait then raises.
struct DeviceFault {
  DeviceFault(const OpenCL& gpu, const FaultMessage& message) : code(gpu.runtime().faults.code_of(message)) {}

  int code;
};

/// Device memory for a kernel's intermediate results. It only grows, and a copy starts empty.
class DeviceScratch {
 public:
  DeviceScratch() = default;
  DeviceScratch(const DeviceScratch& /*other*/) {}
  DeviceScratch(DeviceScratch&&) noexcept = default;
  DeviceScratch& operator=(DeviceScratch other) noexcept {
    tensor_ = std::move(other.tensor_);
    return *this;
  }
  ~DeviceScratch() = default;

  /// Makes `tensor()` one of this kind, with any content.
  void reserve(const OpenCL& gpu, const TensorInfo& info) {
    const bool fits = tensor_.memory() != nullptr && info.bytes() <= tensor_.memory()->bytes;
    tensor_ = fits ? tensor_.alias(info) : gpu.allocate(info);
  }

  const AnyDeviceTensor& tensor() const { return tensor_; }

 private:
  AnyDeviceTensor tensor_;
};

/// A tensor that the kernel binds with `BIND_BESIDE`, and that often lies in the buffer of the `lender`.
struct Borrower {
  const AnyDeviceTensor& tensor;
  const AnyDeviceTensor& lender;
};

}  // namespace weft::inline v1::detail
