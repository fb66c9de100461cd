#pragma once

// weft holds OpenCL objects in CLHPP's handles and calls the C API on them, so it behaves the same
// whether or not the user's program turns on CLHPP's exceptions.

#ifndef CL_HPP_TARGET_OPENCL_VERSION
#ifdef CL_TARGET_OPENCL_VERSION
#define CL_HPP_TARGET_OPENCL_VERSION CL_TARGET_OPENCL_VERSION
#else
#define CL_HPP_TARGET_OPENCL_VERSION 120
#endif
#endif
// Some releases of CLHPP do not compile for a target of 200 or more with a minimum of 120.
#if !defined(CL_HPP_MINIMUM_OPENCL_VERSION) && CL_HPP_TARGET_OPENCL_VERSION >= 200
#define CL_HPP_MINIMUM_OPENCL_VERSION 110
#elif !defined(CL_HPP_MINIMUM_OPENCL_VERSION)
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#endif
#ifndef CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#endif

#include <CL/opencl.hpp>
#include <cstddef>
#include <string>
#include <string_view>

#include "weft/core/error.hpp"

namespace weft::inline v1 {

/// A failure that the OpenCL driver reported, such as a program that does not build.
class DeviceError : public Error {
 public:
  using Error::Error;
};

namespace detail {

constexpr std::string_view status_name(cl_int status) {
  switch (status) {
    case CL_DEVICE_NOT_AVAILABLE: return "the device is not available";
    case CL_COMPILER_NOT_AVAILABLE: return "the driver has no compiler";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE: return "the device is out of memory";
    case CL_OUT_OF_RESOURCES: return "the device is out of resources";
    case CL_OUT_OF_HOST_MEMORY: return "the host is out of memory";
    case CL_INVALID_CONTEXT: return "invalid context";
    case CL_INVALID_COMMAND_QUEUE: return "invalid command queue";
    case CL_INVALID_MEM_OBJECT: return "invalid buffer";
    case CL_INVALID_KERNEL_NAME: return "no such kernel";
    case CL_INVALID_ARG_INDEX: return "too many arguments";
    case CL_INVALID_ARG_SIZE: return "an argument of the wrong size";
    case CL_INVALID_KERNEL_ARGS: return "too few arguments";
    case CL_INVALID_WORK_GROUP_SIZE: return "invalid work-group size";
    default: return "the driver refused";
  }
}

/// Fails unless an OpenCL call succeeded. The other arguments say what was being done.
template <class... Parts>
void check_status(cl_int status, const Parts&... action) {
  if (status == CL_SUCCESS) return;
  const std::string message =
      text("OpenCL: cannot ", action..., ": ", status_name(status), " (", status, ')');
  require<ResourceError>(status != CL_MEM_OBJECT_ALLOCATION_FAILURE && status != CL_OUT_OF_HOST_MEMORY,
                         message);
  fail<DeviceError>(message);
}

/// A property of fixed size, from one of the `clGet...Info` functions.
template <class T, class Getter, class... Keys>
T query(Getter get, Keys... keys) {
  T value{};
  check_status(get(keys..., sizeof(T), &value, nullptr), "query an object");
  return value;
}

template <class Getter, class... Keys>
std::string query_text(Getter get, Keys... keys) {
  std::size_t size = 0;
  check_status(get(keys..., 0, nullptr, &size), "query an object");
  std::string value(size + 1, '\0');
  check_status(get(keys..., value.size(), value.data(), nullptr), "query an object");
  value.resize(value.find('\0'));
  return value;
}

}  // namespace detail
}  // namespace weft::inline v1
