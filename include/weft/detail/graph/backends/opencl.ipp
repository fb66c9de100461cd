#pragma once

#include "weft/detail/graph/registry_backend.hpp"
#include "weft/detail/opencl/runtime/staging.hpp"
#include "weft/graph/backends/opencl.hpp"

namespace weft::inline v1 {

namespace detail {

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

  std::size_t max_allocation_bytes() const override {
    return static_cast<std::size_t>(std::min<std::uint64_t>(gpu_.device().max_buffer_bytes, SIZE_MAX));
  }

  void upload(const void* from, const TensorHandle& to) const override {
    if (shares_memory()) return gpu_.upload({from, to.info}, view(to));
    const Span span(SpanLayer::ipc, SpanPhase::io, "upload");
    gpu_.runtime().staging.upload(from, to);
  }

  void download(const TensorHandle& from, void* to) const override {
    gpu_.download(view(from), {to, from.info});
  }

  void download_all(std::span<const Download> downloads) const override {
    if (shares_memory()) return Device::download_all(downloads);
    const Span span(SpanLayer::ipc, SpanPhase::results, "download");
    gpu_.runtime().staging.download(downloads, [&] { gpu_.wait(); });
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
  /// Such a device is reached through mappings, with no copy to stage.
  bool shares_memory() const { return gpu_.runtime().traits.maps_memory; }

  AnyDeviceTensor view(const TensorHandle& handle) const { return HandleView<OpenCL>::of(gpu_, handle); }

  OpenCL gpu_;
};

}  // namespace detail

WEFT_BODY std::shared_ptr<const Backend> backend(const OpenCL& gpu, Registry<OpenCL> registry) {
  return std::make_shared<detail::RegistryBackend<OpenCL>>(gpu, std::move(registry), gpu.device().name,
                                                           std::make_shared<detail::OpenCLMemory>(gpu));
}

}  // namespace weft::inline v1
