#pragma once

#include "weft/detail/operator/state_tensor.hpp"
#include "weft/opencl/context.hpp"
#include "weft/ops/reference.hpp"

namespace weft::inline v1::detail {

template <>
class StateTensor<OpenCL> {
 public:
  StateTensor(const OpenCL& gpu, const TensorInfo& info)
      : gpu_(gpu), zeros_(gpu.upload(StateTensor<Reference>({}, info).view())), tensor_(gpu.allocate(info)) {
    reset();
  }

  StateTensor(const StateTensor& other) : gpu_(other.gpu_) { *this = other; }
  StateTensor(StateTensor&&) noexcept = default;
  StateTensor& operator=(StateTensor&&) noexcept = default;
  ~StateTensor() = default;

  /// Enqueues a copy.
  StateTensor& operator=(const StateTensor& other) {
    if (this == &other) return *this;
    const bool reusable = tensor_.memory() != nullptr && tensor_.info() == other.tensor_.info() &&
                          &gpu_.runtime() == &other.gpu_.runtime();
    gpu_ = other.gpu_;
    zeros_ = other.zeros_;
    if (!reusable) tensor_ = gpu_.allocate(other.tensor_.info());
    gpu_.copy(other.tensor_, tensor_);
    return *this;
  }

  const AnyDeviceTensor& view() const { return tensor_; }
  void reset() { gpu_.copy(zeros_, tensor_); }
  void write(const AnyConstView& values) { gpu_.upload(values, tensor_); }

  void write_steps(const AnyDeviceTensor& steps, Index first) {
    const Shape& shape = tensor_.shape();
    const TensorInfo one_batch{steps.type(), {steps.shape()[1], shape[2]}};
    const std::size_t step_bytes = shape[2] * size_of(steps.type());
    for (Index batch = 0; batch < shape[0]; ++batch) {
      gpu_.copy(steps.alias(one_batch, batch * one_batch.bytes()),
                tensor_.alias(one_batch, (batch * shape[1] + first) * step_bytes));
    }
  }

 private:
  OpenCL gpu_;
  AnyDeviceTensor zeros_;
  AnyDeviceTensor tensor_;
};

}  // namespace weft::inline v1::detail
