#pragma once

#include <array>
#include <mutex>

#include "weft/detail/opencl/runtime/command_stream.hpp"
#include "weft/detail/opencl/runtime/fault_flag.hpp"
#include "weft/detail/opencl/runtime/program_cache.hpp"
#include "weft/opencl/runtime.hpp"

namespace weft::inline v1::detail {

/// What the copies of an `OpenCL` context share.
struct Runtime {
  Runtime(const cl::CommandQueue& queue, const OpenCLOptions& options)
      : context(query<cl_context>(clGetCommandQueueInfo, queue(), CL_QUEUE_CONTEXT), true),
        device(describe_device(query<cl_device_id>(clGetCommandQueueInfo, queue(), CL_QUEUE_DEVICE))),
        stream(queue, device.name),
        programs(context, device, options.cache_dir),
        faults(context),
        tuner(options.tuner) {}

  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;

  /// Waits, because some drivers crash when a process exits under their threads.
  ~Runtime() {
    if (clFinish(stream.queue()()) == CL_SUCCESS) programs.save(programs.take_unsaved());
  }

  void wait() {
    const ProgramCache::Unsaved unsaved = programs.take_unsaved();
    {
      const Span span(SpanLayer::driver, SpanPhase::compute, "wait");
      stream.finish();
    }
    programs.save(unsaved);
    faults.check(stream);
  }

  cl::Context context;
  OpenCLDevice device;
  CommandStream stream;
  ProgramCache programs;
  FaultFlag faults;
  TunerOptions tuner;
  /// See `SharedScratch`.
  std::mutex scratch_mutex;
  AnyDeviceTensor scratch;
};

inline cl::CommandQueue create_queue(const OpenCLDevice& device, bool profiling) {
  const Span span(SpanLayer::driver, SpanPhase::initialization, "create a context");
  const auto platform = query<cl_context_properties>(clGetDeviceInfo, device.handle(), CL_DEVICE_PLATFORM);
  const std::array<cl_context_properties, 3> properties{CL_CONTEXT_PLATFORM, platform, 0};
  cl_int status = CL_SUCCESS;
  const cl::Context context(
      clCreateContext(properties.data(), 1, &device.handle(), nullptr, nullptr, &status));
  check_status(status, "create a context on ", device.name);
  // The only way in OpenCL 1.2, which the headers of later versions call deprecated.
  WEFT_PRAGMA(GCC diagnostic push)
  WEFT_PRAGMA(GCC diagnostic ignored "-Wdeprecated-declarations")
  cl::CommandQueue queue(
      clCreateCommandQueue(context(), device.handle(), profiling ? CL_QUEUE_PROFILING_ENABLE : 0, &status));
  WEFT_PRAGMA(GCC diagnostic pop)
  check_status(status, "create a queue on ", device.name);
  return queue;
}

}  // namespace weft::inline v1::detail
