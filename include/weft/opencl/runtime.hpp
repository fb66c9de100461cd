#pragma once

#include <filesystem>
#include <mutex>
#include <string>
#include <utility>

#include "weft/core/file.hpp"
#include "weft/core/function_ref.hpp"
#include "weft/opencl/device.hpp"
#include "weft/opencl/device_tensor.hpp"
#include "weft/opencl/tuning.hpp"
#include "weft/profile/span.hpp"

namespace weft::inline v1 {

struct OpenCLOptions {
  /// A folder in which compiled programs are kept between processes. By default none are kept.
  std::filesystem::path cache_dir{};
  /// Part of the name of a device or its platform, in either case. By default the best device is taken.
  std::string device{};
  /// Whether the device times its commands, for `OpenCL::time` and for traces. It slows each launch a little.
  bool profiling = false;
  TunerOptions tuner{};
  /// Whether convolutions of halves also keep their sums in half, on a device with `cl_khr_fp16`. Long sums
  /// lose digits that way, and overflow at 65504.
  bool half_sums = false;
};

}  // namespace weft::inline v1
