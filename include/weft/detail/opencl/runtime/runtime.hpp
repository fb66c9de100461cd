#pragma once

#include <array>
#include <functional>
#include <mutex>
#include <string>

#include "weft/detail/opencl/runtime/command_stream.hpp"
#include "weft/detail/opencl/runtime/costs.hpp"
#include "weft/detail/opencl/runtime/device_traits.hpp"
#include "weft/detail/opencl/runtime/fault_flag.hpp"
#include "weft/detail/opencl/runtime/pinned_staging.hpp"
#include "weft/detail/opencl/runtime/program_cache.hpp"
#include "weft/opencl/runtime.hpp"

namespace weft::inline v1::detail {

/// What the copies of an `OpenCL` context share.
struct Runtime {
  Runtime(const cl::CommandQueue& queue, const OpenCLOptions& options)
      : context(query<cl_context>(clGetCommandQueueInfo, queue(), CL_QUEUE_CONTEXT), true),
        device(describe_device(query<cl_device_id>(clGetCommandQueueInfo, queue(), CL_QUEUE_DEVICE))),
        traits(DeviceTraits::of(device)),
        stream(queue, device.name, traits.launches_per_flush),
        programs(context, device, traits.build_options(), options.cache_dir),
        faults(context),
        staging(context, stream),
        tuner(options.tuner),
        half_sums(options.half_sums) {
    require_features(device);
  }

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
  DeviceTraits traits;
  CommandStream stream;
  ProgramCache programs;
  FaultFlag faults;
  PinnedStaging staging;
  DeviceCosts costs = fitted_costs;
  TunerOptions tuner;
  bool half_sums;
  /// Hears the name of each variant that suits a kernel as it is planned, for a caller who wants to try them
  /// all.
  std::function<void(const std::string&)> on_variant;
  /// Hears the time of each variant that is tuned, and may ask for its estimate under other `costs`.
  std::function<void(const std::string& problem, const std::string& variant, double microseconds,
                     FunctionRef<double()> estimate)>
      on_timed;
  /// See `SharedScratch`.
  std::mutex scratch_mutex;
  AnyDeviceTensor scratch;
  /// See `place_in_slab`.
  struct Slab {
    std::mutex mutex;
    AnyDeviceTensor memory;
    std::size_t used = 0;
  } slab;
};

/// A queue need not keep the handle of its context valid, and on Intel's driver it does not.
struct QueueAndContext {
  cl::Context context;
  cl::CommandQueue queue;
};

inline QueueAndContext create_queue(const OpenCLDevice& device, bool profiling) {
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
  return {context, queue};
}

}  // namespace weft::inline v1::detail
