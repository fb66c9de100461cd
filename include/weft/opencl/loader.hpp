#pragma once

// Loads the OpenCL library when it is first needed, so that a program starts on a machine that has none.
// There, `OpenCL::devices()` is empty. Include this in exactly one source file, and link
// `weft::opencl_headers` in place of `weft::opencl`. It defines the OpenCL functions that weft calls.
//
// The environment variable WEFT_OPENCL_LIBRARY names another library to load.

#include <tuple>
#include <type_traits>

#include "weft/detail/opencl/runtime/library.hpp"
#include "weft/opencl/api.hpp"

namespace weft::inline v1::detail {

/// Calls the library's counterpart of `Stub`. Without one, it fails as OpenCL does: with a status, which a
/// function that creates an object puts in its last argument.
template <auto Stub, class... Arguments>
auto call_library(const char* name, Arguments... arguments) {
  using Result = decltype(Stub(arguments...));
  static const auto function = reinterpret_cast<decltype(Stub)>(OpenCLLibrary::find(name));
  if (function != nullptr) return function(arguments...);
  if constexpr (std::is_pointer_v<Result>) {
    if (cl_int* status = std::get<sizeof...(Arguments) - 1>(std::tuple(arguments...)))
      *status = CL_INVALID_PLATFORM;
    return Result{};
  } else {
    return Result{CL_INVALID_PLATFORM};
  }
}

/// The types of a function's result and parameters.
template <class Function>
struct FunctionTypes;

template <class Return, class... Parameters>
struct FunctionTypes<Return CL_API_CALL(Parameters...)> {
  using Result = Return;

  template <std::size_t Position>
  using Parameter = std::tuple_element_t<Position, std::tuple<Parameters...>>;
};

}  // namespace weft::inline v1::detail

// The functions are weak, so that a program's own definition of one wins. Windows has no such definitions.
#if defined(_WIN32)
#define WEFT_WEAK
#else
#define WEFT_WEAK [[gnu::weak]]
#endif

// WEFT_LIST_N(each, name) is `each(name, 0), ... each(name, N - 1)`.
#define WEFT_LIST_1(each, name) each(name, 0)
#define WEFT_LIST_2(each, name) WEFT_LIST_1(each, name), each(name, 1)
#define WEFT_LIST_3(each, name) WEFT_LIST_2(each, name), each(name, 2)
#define WEFT_LIST_4(each, name) WEFT_LIST_3(each, name), each(name, 3)
#define WEFT_LIST_5(each, name) WEFT_LIST_4(each, name), each(name, 4)
#define WEFT_LIST_6(each, name) WEFT_LIST_5(each, name), each(name, 5)
#define WEFT_LIST_7(each, name) WEFT_LIST_6(each, name), each(name, 6)
#define WEFT_LIST_9(each, name) WEFT_LIST_7(each, name), each(name, 7), each(name, 8)
#define WEFT_LIST_10(each, name) WEFT_LIST_9(each, name), each(name, 9)
#define WEFT_PARAMETER(name, position) \
  weft::detail::FunctionTypes<decltype(name)>::Parameter<position> argument##position
#define WEFT_ARGUMENT(name, position) argument##position
#define WEFT_FORWARD(name, count)                                                            \
  extern "C" WEFT_WEAK weft::detail::FunctionTypes<decltype(name)>::Result CL_API_CALL name( \
      WEFT_LIST_##count(WEFT_PARAMETER, name)) {                                             \
    return weft::detail::call_library<name>(#name, WEFT_LIST_##count(WEFT_ARGUMENT, name));  \
  }

// NOLINTBEGIN(misc-definitions-in-headers, readability-identifier-naming)
WEFT_FORWARD(clBuildProgram, 6)
WEFT_FORWARD(clCreateBuffer, 5)
WEFT_FORWARD(clCreateCommandQueue, 4)
WEFT_FORWARD(clCreateContext, 6)
WEFT_FORWARD(clCreateKernel, 3)
WEFT_FORWARD(clCreateProgramWithBinary, 7)
WEFT_FORWARD(clCreateProgramWithSource, 5)
WEFT_FORWARD(clEnqueueBarrierWithWaitList, 4)
WEFT_FORWARD(clEnqueueCopyBuffer, 9)
WEFT_FORWARD(clEnqueueMapBuffer, 10)
WEFT_FORWARD(clEnqueueNDRangeKernel, 9)
WEFT_FORWARD(clEnqueueReadBuffer, 9)
WEFT_FORWARD(clEnqueueUnmapMemObject, 6)
WEFT_FORWARD(clEnqueueWriteBuffer, 9)
WEFT_FORWARD(clFinish, 1)
WEFT_FORWARD(clFlush, 1)
WEFT_FORWARD(clGetCommandQueueInfo, 5)
WEFT_FORWARD(clGetContextInfo, 5)
WEFT_FORWARD(clGetDeviceIDs, 5)
WEFT_FORWARD(clGetDeviceInfo, 5)
WEFT_FORWARD(clGetEventProfilingInfo, 5)
WEFT_FORWARD(clGetKernelInfo, 5)
WEFT_FORWARD(clGetKernelWorkGroupInfo, 6)
WEFT_FORWARD(clGetMemObjectInfo, 5)
WEFT_FORWARD(clGetPlatformIDs, 3)
WEFT_FORWARD(clGetPlatformInfo, 5)
WEFT_FORWARD(clGetProgramBuildInfo, 6)
WEFT_FORWARD(clGetProgramInfo, 5)
WEFT_FORWARD(clReleaseCommandQueue, 1)
WEFT_FORWARD(clReleaseContext, 1)
WEFT_FORWARD(clReleaseDevice, 1)
WEFT_FORWARD(clReleaseEvent, 1)
WEFT_FORWARD(clReleaseKernel, 1)
WEFT_FORWARD(clReleaseMemObject, 1)
WEFT_FORWARD(clReleaseProgram, 1)
WEFT_FORWARD(clRetainCommandQueue, 1)
WEFT_FORWARD(clRetainContext, 1)
WEFT_FORWARD(clRetainDevice, 1)
WEFT_FORWARD(clRetainEvent, 1)
WEFT_FORWARD(clRetainKernel, 1)
WEFT_FORWARD(clRetainMemObject, 1)
WEFT_FORWARD(clRetainProgram, 1)
WEFT_FORWARD(clSetKernelArg, 4)
WEFT_FORWARD(clWaitForEvents, 2)
// NOLINTEND(misc-definitions-in-headers, readability-identifier-naming)

#undef WEFT_FORWARD
#undef WEFT_WEAK
#undef WEFT_ARGUMENT
#undef WEFT_PARAMETER
#undef WEFT_LIST_1
#undef WEFT_LIST_2
#undef WEFT_LIST_3
#undef WEFT_LIST_4
#undef WEFT_LIST_5
#undef WEFT_LIST_6
#undef WEFT_LIST_7
#undef WEFT_LIST_9
#undef WEFT_LIST_10
