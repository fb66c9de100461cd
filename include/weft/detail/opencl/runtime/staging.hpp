#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "weft/detail/operator/any_kernel.hpp"
#include "weft/opencl/context.hpp"

namespace weft::inline v1::detail {

/// The memory of a handle is a `cl_mem`.
template <>
struct HandleView<OpenCL> {
  static AnyDeviceTensor of(const OpenCL& gpu, const TensorHandle& handle) {
    if (handle.memory == nullptr) return gpu.allocate(handle.info);
    return gpu.wrap(cl::Buffer(static_cast<cl_mem>(handle.memory), true), handle.info, handle.offset);
  }
};

/// Whether writing `output` would destroy elements of `input` that a kernel has yet to read.
inline bool overwrites(const Rules& rules, const AnyDeviceTensor& output, const AnyDeviceTensor& input) {
  if (output.memory()->root != input.memory()->root) return false;
  const std::size_t read = input.memory()->origin + input.byte_offset();
  const std::size_t written = output.memory()->origin + output.byte_offset();
  const bool same =
      read == written && input.size() == output.size() && input.info().bytes() == output.info().bytes();
  return std::max(read, written) < std::min(read + input.info().bytes(), written + output.info().bytes()) &&
         !(same && rules.in_place);
}

/// Calls `run(inputs, outputs)` for a direct call, with a copy of each input that an output overwrites.
template <class Run>
void call_on_device(const OpenCL& gpu, const Rules& rules, std::span<const AnyDeviceTensor> inputs,
                    std::span<const AnyDeviceTensor> outputs, const Run& run) {
  const auto endangered = [&](const AnyDeviceTensor& input) {
    return std::any_of(outputs.begin(), outputs.end(),
                       [&](const AnyDeviceTensor& output) { return overwrites(rules, output, input); });
  };
  if (std::none_of(inputs.begin(), inputs.end(), endangered)) return run(inputs, outputs);
  std::vector<AnyDeviceTensor> staged(inputs.begin(), inputs.end());
  for (AnyDeviceTensor& input : staged) {
    if (!endangered(input)) continue;
    const AnyDeviceTensor copy = gpu.allocate(input.info());
    gpu.copy(input, copy);
    input = copy;
  }
  run(staged, outputs);
}

}  // namespace weft::inline v1::detail
