#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "weft/detail/opencl/runtime/vendors.hpp"
#include "weft/opencl/api.hpp"

namespace weft::inline v1 {

/// An OpenCL device, and the properties from which weft chooses its kernels.
struct OpenCLDevice {
  cl::Device handle{};
  std::string name{};
  std::string platform{};
  std::string version{};  ///< Of OpenCL, as the device states it.
  std::string driver{};   ///< The driver's version.
  std::string extensions{};
  bool is_gpu = false;
  /// Whether the device has memory of its own, and does not share the host's.
  bool is_discrete = false;
  /// Whether local memory is faster than the cache. It is not on CPUs, nor on phones' GPUs.
  bool has_fast_local_memory = false;
  int compute_units = 0;
  int max_group_size = 0;
  std::array<int, 3> max_group_extents{};
  std::uint64_t local_memory_bytes = 0;
  std::uint64_t memory_bytes = 0;
  std::uint64_t max_buffer_bytes = 0;

  bool has_extension(std::string_view extension) const {
    return detail::text(' ', extensions, ' ').find(detail::text(' ', extension, ' ')) != std::string::npos;
  }
};

namespace detail {

/// Whether the name of a device or of its platform contains `part`, in either case.
inline bool matches_name(const OpenCLDevice& device, std::string_view part) {
  const auto lower = [](char letter) { return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter; };
  const std::string names = text(device.name, '\n', device.platform);
  return std::search(names.begin(), names.end(), part.begin(), part.end(),
                     [&](char a, char b) { return lower(a) == lower(b); }) != names.end();
}

inline const Vendor& vendor_of(const OpenCLDevice& device) {
  return *std::find_if(vendors.begin(), vendors.end(),
                       [&](const Vendor& vendor) { return matches_name(device, vendor.name); });
}

inline OpenCLDevice describe_device(cl_device_id id) {
  const auto words = [&](cl_device_info key) { return query_text(clGetDeviceInfo, id, key); };
  const auto number = [&]<class T>(T, cl_device_info key) { return query<T>(clGetDeviceInfo, id, key); };
  std::vector<std::size_t> extents(number(cl_uint{}, CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS));
  check_status(clGetDeviceInfo(id, CL_DEVICE_MAX_WORK_ITEM_SIZES, extents.size() * sizeof(std::size_t),
                               extents.data(), nullptr),
               "query a device");
  const auto extent = [&](std::size_t axis) {
    return axis < extents.size() ? static_cast<int>(std::min<std::size_t>(extents[axis], INT32_MAX)) : 1;
  };
  OpenCLDevice device{
      .handle = cl::Device(id, true),
      .name = words(CL_DEVICE_NAME),
      .platform =
          query_text(clGetPlatformInfo, number(cl_platform_id{}, CL_DEVICE_PLATFORM), CL_PLATFORM_NAME),
      .version = words(CL_DEVICE_VERSION),
      .driver = words(CL_DRIVER_VERSION),
      .extensions = words(CL_DEVICE_EXTENSIONS),
      .is_gpu = (number(cl_device_type{}, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0,
      .is_discrete = number(cl_bool{}, CL_DEVICE_HOST_UNIFIED_MEMORY) == CL_FALSE,
      .has_fast_local_memory = number(cl_device_local_mem_type{}, CL_DEVICE_LOCAL_MEM_TYPE) == CL_LOCAL,
      .compute_units = static_cast<int>(number(cl_uint{}, CL_DEVICE_MAX_COMPUTE_UNITS)),
      .max_group_size = static_cast<int>(number(std::size_t{}, CL_DEVICE_MAX_WORK_GROUP_SIZE)),
      .max_group_extents = {extent(0), extent(1), extent(2)},
      .local_memory_bytes = number(cl_ulong{}, CL_DEVICE_LOCAL_MEM_SIZE),
      .memory_bytes = number(cl_ulong{}, CL_DEVICE_GLOBAL_MEM_SIZE),
      .max_buffer_bytes = number(cl_ulong{}, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
  };
  constexpr std::uint64_t least_useful_bytes = 16 << 10;
  device.has_fast_local_memory = device.has_fast_local_memory && vendor_of(device).local_memory_pays &&
                                 device.local_memory_bytes >= least_useful_bytes;
  return device;
}

/// What weft's kernels need and the device lacks, in words, or nothing. The embedded profile of OpenCL lets a
/// device do without these.
inline std::string missing_feature(const OpenCLDevice& device) {
  constexpr std::size_t argument_bytes = 1024;
  cl_device_id id = device.handle();
  const bool is_embedded = query_text(clGetDeviceInfo, id, CL_DEVICE_PROFILE) == "EMBEDDED_PROFILE";
  if (is_embedded && !device.has_extension("cles_khr_int64")) return "64-bit integers";
  if (query<std::size_t>(clGetDeviceInfo, id, CL_DEVICE_MAX_PARAMETER_SIZE) < argument_bytes)
    return text("room for ", argument_bytes, " bytes of a kernel's arguments");
  const auto floats = query<cl_device_fp_config>(clGetDeviceInfo, id, CL_DEVICE_SINGLE_FP_CONFIG);
  if ((floats & CL_FP_ROUND_TO_NEAREST) == 0) return "rounding to the nearest float";
  return (floats & CL_FP_INF_NAN) == 0 ? "infinities" : "";
}

inline void require_features(const OpenCLDevice& device) {
  const std::string missing = missing_feature(device);
  require<Unsupported>(missing.empty(), "OpenCL: ", device.name, " lacks ", missing);
}

/// What `clGetPlatformIDs` or `clGetDeviceIDs` lists. Both report an empty list as an error.
template <class Id, class Getter, class... Keys>
std::vector<Id> list_ids(Getter get, Keys... keys) {
  cl_uint count = 0;
  if (get(keys..., 0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<Id> ids(count);
  check_status(get(keys..., count, ids.data(), nullptr), "list the devices");
  return ids;
}

/// The devices of all platforms that can compile kernels, the best first.
inline std::vector<OpenCLDevice> list_devices() {
  static std::mutex first_call;  // some drivers start up unsafely when two threads ask at once
  const std::scoped_lock lock(first_call);
  std::vector<OpenCLDevice> devices;
  for (cl_platform_id platform : list_ids<cl_platform_id>(clGetPlatformIDs)) {
    for (cl_device_id id : list_ids<cl_device_id>(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL)) {
      const auto has = [&](cl_device_info key) {
        return query<cl_bool>(clGetDeviceInfo, id, key) == CL_TRUE;
      };
      if (has(CL_DEVICE_AVAILABLE) && has(CL_DEVICE_COMPILER_AVAILABLE))
        devices.push_back(describe_device(id));
    }
  }
  const auto merit = [](const OpenCLDevice& device) {
    return std::tuple(device.is_gpu, device.is_discrete, device.compute_units);
  };
  std::stable_sort(devices.begin(), devices.end(),
                   [&](const OpenCLDevice& a, const OpenCLDevice& b) { return merit(a) > merit(b); });
  return devices;
}

/// Names a device and its driver, for what is only valid on that pair: binaries and tuning results.
inline std::string device_identity(const OpenCLDevice& device) {
  return text(device.name, "; ", device.platform, "; ", device.version, "; ", device.driver);
}

}  // namespace detail
}  // namespace weft::inline v1
