#pragma once

#include <cstring>

#include "weft/opencl/context.hpp"

namespace weft::inline v1 {

namespace detail {

/// Waits for the queue, and lets the host use a tensor where it lies.
inline void with_mapping(CommandStream& stream, const AnyDeviceTensor& tensor, cl_map_flags access,
                         std::string_view name, FunctionRef<void(void*)> use) {
  cl_mem buffer = tensor.memory()->buffer();
  void* mapped = nullptr;
  stream.enqueue(name, [&](cl_command_queue queue, cl_event* event) {
    cl_int status = CL_SUCCESS;
    mapped = clEnqueueMapBuffer(queue, buffer, CL_TRUE, access, tensor.byte_offset(), tensor.info().bytes(),
                                0, nullptr, event, &status);
    return status;
  });
  use(mapped);
  stream.enqueue("unmap", [&](cl_command_queue queue, cl_event* event) {
    return clEnqueueUnmapMemObject(queue, buffer, mapped, 0, nullptr, event);
  });
}

}  // namespace detail

WEFT_BODY OpenCL::OpenCL() : OpenCL(Options{}) {}

WEFT_BODY OpenCL::OpenCL(const Options& options) : OpenCL(require_device(options.device), options) {}

WEFT_BODY OpenCL::OpenCL(const OpenCLDevice& device, const Options& options)
    : OpenCL(
          detail::create_queue(device, options.profiling || options.tuner.mode == TuningMode::update).queue,
          options) {}

WEFT_BODY OpenCL::OpenCL(const cl::CommandQueue& queue, const Options& options) {
  detail::require(queue() != nullptr, "OpenCL: the queue is null, expected a command queue");
  runtime_ = std::make_shared<detail::Runtime>(queue, options);
}

WEFT_BODY std::optional<OpenCL> OpenCL::try_create(const Options& options) {
  const std::optional<OpenCLDevice> device = find_device(options.device);
  return device ? std::optional(OpenCL(*device, options)) : std::nullopt;
}

WEFT_BODY std::vector<OpenCLDevice> OpenCL::devices() {
  std::vector<OpenCLDevice> usable = detail::list_devices();
  std::erase_if(usable, [](const OpenCLDevice& device) { return !detail::missing_feature(device).empty(); });
  return usable;
}

WEFT_BODY AnyDeviceTensor OpenCL::wrap(const cl::Buffer& buffer, const TensorInfo& info,
                                       std::size_t byte_offset) const {
  detail::require(buffer() != nullptr, "OpenCL: the buffer is null, expected memory for ", info);
  AnyDeviceTensor tensor(std::make_shared<const detail::DeviceMemory>(buffer), byte_offset, info);
  require_own(tensor);
  return tensor;
}

WEFT_BODY void OpenCL::upload(const AnyConstView& host, const AnyDeviceTensor& target) const {
  if (!host.is_dense()) return upload(AnyTensor(host), target);
  if (!check_transfer(host, target)) return;
  const Span span(SpanLayer::ipc, SpanPhase::io, "upload");
  if (runtime_->traits.maps_memory) {
    return detail::with_mapping(runtime_->stream, target, CL_MAP_WRITE_INVALIDATE_REGION, "upload",
                                [&](void* mapped) { std::memcpy(mapped, host.data(), host.info().bytes()); });
  }
  runtime_->stream.enqueue("upload", [&](cl_command_queue queue, cl_event* event) {
    return clEnqueueWriteBuffer(queue, target.memory()->buffer(), CL_TRUE, target.byte_offset(),
                                host.info().bytes(), host.data(), 0, nullptr, event);
  });
}

WEFT_BODY void OpenCL::download(const AnyDeviceTensor& source, const AnyView& host) const {
  const bool any_bytes = check_transfer(host, source);
  if (!host.is_dense()) return detail::copy_view(download(source), host);
  if (is_recording()) wait();  // so that the trace tells computing from copying
  if (any_bytes && runtime_->traits.maps_memory) {
    const Span span(SpanLayer::ipc, SpanPhase::results, "download");
    detail::with_mapping(runtime_->stream, source, CL_MAP_READ, "download",
                         [&](void* mapped) { std::memcpy(host.data(), mapped, host.info().bytes()); });
  } else if (any_bytes) {
    const Span span(SpanLayer::ipc, SpanPhase::results, "download");
    runtime_->stream.enqueue("download", [&](cl_command_queue queue, cl_event* event) {
      return clEnqueueReadBuffer(queue, source.memory()->buffer(), CL_TRUE, source.byte_offset(),
                                 host.info().bytes(), host.data(), 0, nullptr, event);
    });
  }
  wait();
}

WEFT_BODY void OpenCL::copy(const AnyDeviceTensor& source, const AnyDeviceTensor& target) const {
  require_own(source);
  require_own(target);
  const std::size_t bytes = source.info().bytes();
  detail::require(target.info().bytes() == bytes, "OpenCL: the target is ", target.info(),
                  ", expected the size of ", source.info());
  if (bytes == 0) return;
  runtime_->stream.enqueue("copy", [&](cl_command_queue queue, cl_event* event) {
    return clEnqueueCopyBuffer(queue, source.memory()->buffer(), target.memory()->buffer(),
                               source.byte_offset(), target.byte_offset(), bytes, 0, nullptr, event);
  });
}

WEFT_BODY void OpenCL::wait() const { runtime_->wait(); }

WEFT_BODY double OpenCL::time(FunctionRef<void()> work) const { return runtime_->stream.time(work); }

WEFT_BODY std::optional<OpenCLDevice> OpenCL::find_device(std::string_view part) {
  for (OpenCLDevice& device : devices()) {
    if (detail::matches_name(device, part)) return std::move(device);
  }
  return std::nullopt;
}

WEFT_BODY OpenCLDevice OpenCL::require_device(std::string_view part) {
  if (std::optional<OpenCLDevice> device = find_device(part)) return std::move(*device);
  for (const OpenCLDevice& device : detail::list_devices()) {
    if (detail::matches_name(device, part)) detail::require_features(device);
  }
  std::vector<std::string> names;
  for (const OpenCLDevice& device : devices()) names.push_back(device.name);
  detail::require<Unsupported>(
      !names.empty(), "OpenCL: found no device; install a driver, such as the package pocl-opencl-icd");
  detail::fail<Unsupported>("OpenCL: no device is named like '", part, "', expected one of ", names);
}

WEFT_BODY cl::Buffer OpenCL::create_buffer(std::size_t bytes, const void* content) const {
  detail::require<ResourceError>(bytes <= device().max_buffer_bytes, "OpenCL: a buffer of ", bytes,
                                 " bytes is past the device's limit of ", device().max_buffer_bytes);
  const bool filled = content != nullptr && bytes > 0;
  cl_int status = CL_SUCCESS;
  const cl_mem_flags flags = CL_MEM_READ_WRITE | (filled ? CL_MEM_COPY_HOST_PTR : 0) |
                             (runtime_->traits.maps_memory ? CL_MEM_ALLOC_HOST_PTR : 0);
  cl::Buffer buffer(clCreateBuffer(context()(), flags, std::max<std::size_t>(bytes, 1),
                                   filled ? const_cast<void*>(content) : nullptr, &status));
  detail::check_status(status, "allocate ", bytes, " bytes");
  return buffer;
}

WEFT_BODY AnyDeviceTensor OpenCL::upload_new(const AnyConstView& host) const {
  if (!host.is_dense()) return upload_new(AnyTensor(host));
  require_memory(host);
  const Span span(SpanLayer::ipc, SpanPhase::unspecified, "upload");
  return wrap(create_buffer(host.info().bytes(), host.data()), host.info());
}

WEFT_BODY void OpenCL::require_memory(const AnyConstView& host) {
  detail::require(host.data() != nullptr || host.info().bytes() == 0, "OpenCL: the host tensor ", host.info(),
                  " has a null pointer, expected memory");
}

WEFT_BODY bool OpenCL::check_transfer(const AnyConstView& host, const AnyDeviceTensor& tensor) const {
  require_own(tensor);
  require_memory(host);
  detail::require(host.type() == tensor.type() && host.shape() == tensor.shape(),
                  "OpenCL: the host tensor is ", host.info(), ", expected ", tensor.info(),
                  " as on the device");
  return host.size() > 0;
}

}  // namespace weft::inline v1
