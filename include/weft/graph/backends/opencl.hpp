#pragma once

#include <concepts>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "weft/graph/registry.hpp"
#include "weft/opencl.hpp"

namespace weft::inline v1 {
namespace detail {

/// The memory of a handle is a `cl_mem`.
template <>
struct HandleViews<OpenCL> {
  static AnyDeviceTensor view(const OpenCL& gpu, const TensorHandle& handle) {
    if (handle.memory == nullptr) return gpu.allocate(handle.info);
    return gpu.wrap(cl::Buffer(static_cast<cl_mem>(handle.memory), true), handle.info, handle.offset);
  }
};

class EventTimer final : public DeviceTimer {
 public:
  explicit EventTimer(OpenCL gpu) : gpu_(std::move(gpu)) {}

  void time(FunctionRef<void()> enqueue) override { events_.push_back(CommandStream::events_of(enqueue)); }

  std::vector<double> milliseconds() override {
    gpu_.wait();
    std::vector<double> times;
    for (const std::vector<cl::Event>& events : events_) times.push_back(CommandStream::milliseconds(events));
    return times;
  }

 private:
  OpenCL gpu_;
  std::vector<std::vector<cl::Event>> events_;
};

class OpenCLMemory final : public Device {
 public:
  explicit OpenCLMemory(OpenCL gpu) : gpu_(std::move(gpu)) {}

  std::shared_ptr<void> allocate(std::size_t bytes) const override {
    const auto buffer = std::make_shared<cl::Buffer>(gpu_.allocate_buffer(bytes));
    return {buffer, (*buffer)()};
  }

  void upload(const void* from, const TensorHandle& to) const override {
    gpu_.upload({from, to.info}, view(to));
  }
  void download(const TensorHandle& from, void* to) const override {
    gpu_.download(view(from), {to, from.info});
  }
  void copy(const TensorHandle& from, const TensorHandle& to) const override {
    gpu_.copy(view(from), view(to));
  }
  void finish() const override { gpu_.wait(); }

  bool can_use(std::string_view api, void* memory) const override {
    return api == OpenCL::name && memory != nullptr &&
           query<cl_context>(clGetMemObjectInfo, static_cast<cl_mem>(memory), CL_MEM_CONTEXT) ==
               gpu_.context()();
  }

  std::unique_ptr<DeviceTimer> make_timer() const override {
    return gpu_.runtime().stream.is_profiled() ? std::make_unique<EventTimer>(gpu_) : nullptr;
  }

 private:
  AnyDeviceTensor view(const TensorHandle& handle) const { return HandleViews<OpenCL>::view(gpu_, handle); }

  OpenCL gpu_;
};

}  // namespace detail

/// Lets an `Execution` bind a device tensor, such as one that wraps your own `cl::Buffer`.
template <class T>
DeviceBinding device_binding(const DeviceTensor<T>& tensor) {
  return {OpenCL::name, {tensor.info(), tensor.buffer()(), tensor.byte_offset()}};
}

/// The OpenCL kernels of the registered operators.
inline std::shared_ptr<const Backend> backend(const OpenCL& gpu, Registry<OpenCL> registry) {
  return std::make_shared<detail::RegistryBackend<OpenCL>>(gpu, std::move(registry), gpu.device().name,
                                                           std::make_shared<detail::OpenCLMemory>(gpu));
}

/// The OpenCL kernels of every operator and type.
template <std::same_as<OpenCL> Context>
std::shared_ptr<const Backend> backend(const Context& gpu) {
  return backend(gpu, Registry<Context>().add_all().add_fusions());
}

}  // namespace weft::inline v1
