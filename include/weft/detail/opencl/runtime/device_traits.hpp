#pragma once

#include <string>

#include "weft/opencl/device.hpp"

namespace weft::inline v1::detail {

/// How weft treats a device, from its properties and its vendor.
struct DeviceTraits {
  /// See `Vendor`.
  int launches_per_flush = 0;
  bool buffers_are_costly = false;
  /// Whether the host reads and writes buffers through a mapping, which on shared memory saves the driver a
  /// copy.
  bool maps_memory = false;
  /// Whether a kernel of a fixed work-group is launched once, on nothing, before it is chosen. The drivers of
  /// integrated GPUs may find only then that its registers do not fit.
  bool rehearses_launches = false;
  /// Without this, the specification lets `fma` be a slow routine, so sums use `mad`.
  bool has_fast_fma = false;
  bool divides_exactly = false;
  /// Khronos's dot product of bytes is declared only in the later language.
  bool needs_opencl_c_3 = false;
  bool multiplies_halves = false;

  static DeviceTraits of(const OpenCLDevice& device) {
    const auto floats =
        query<cl_device_fp_config>(clGetDeviceInfo, device.handle(), CL_DEVICE_SINGLE_FP_CONFIG);
    const bool is_integrated_gpu = device.is_gpu && !device.is_discrete;
    return {.launches_per_flush = vendor_of(device).launches_per_flush,
            .buffers_are_costly = vendor_of(device).buffers_are_costly,
            .maps_memory = is_integrated_gpu,
            .rehearses_launches = is_integrated_gpu,
            .has_fast_fma = (floats & CL_FP_FMA) != 0,
            .divides_exactly = (floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0,
            .needs_opencl_c_3 = device.has_extension("cl_khr_integer_dot_product") &&
                                device.version.starts_with("OpenCL 3") &&
                                !device.has_extension("cl_nv_device_attribute_query"),
            .multiplies_halves = device.has_extension("cl_khr_fp16")};
  }

  /// What every program is built with.
  std::string build_options() const {
    return text(needs_opencl_c_3 ? "-cl-std=CL3.0" : "-cl-std=CL1.2", " -w",
                divides_exactly ? " -cl-fp32-correctly-rounded-divide-sqrt" : "",
                has_fast_fma ? "" : " -DSLOW_FMA", buffers_are_costly ? " -DBORROWS_BUFFERS" : "");
  }
};

}  // namespace weft::inline v1::detail
