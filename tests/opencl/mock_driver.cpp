// An OpenCL library for WEFT_OPENCL_LIBRARY that passes every call on to the system's, and has the limits and
// the faults of a phone's driver. WEFT_MOCK_DEVICE names one of the `imitations`. It refuses whatever goes
// past the limits that it reports, and at exit it prints how often some functions were called.

#include <dlfcn.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <string_view>

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

namespace {

struct Imitation {
  std::string_view key;
  const char* name = "";
  const char* extensions = "";
  const char* profile = "FULL_PROFILE";
  bool is_integrated = true;
  /// The largest work-group that the device reports, that each kernel reports, and that a launch really gets.
  std::size_t device_group = 256;
  std::size_t kernel_group = 256;
  std::size_t launch_group = 256;
  cl_device_local_mem_type local_kind = CL_LOCAL;
  cl_ulong local_bytes = 32 << 10;
  cl_ulong buffer_bytes = 1 << 28;
  /// A program does not build if its options hold this.
  std::string_view failing_options{};
  /// This text in a source is replaced by the next.
  std::string_view right_code{};
  std::string_view wrong_code{};
};

constexpr std::array imitations{
    Imitation{.key = "mali",
              .name = "Mali-G76",
              .extensions = "cl_arm_integer_dot_product_int8 cl_khr_fp16",
              .kernel_group = 64,
              .launch_group = 64,
              .local_kind = CL_GLOBAL,
              .buffer_bytes = 6 << 20},
    Imitation{.key = "adreno",
              .name = "QUALCOMM Adreno(TM) 640",
              .extensions = "cl_khr_integer_dot_product",
              .device_group = 1024,
              .kernel_group = 128,
              .launch_group = 32,
              .local_bytes = 2 << 10,
              .buffer_bytes = 6 << 20},
    Imitation{.key = "tiny",
              .name = "Tiny GPU",
              .device_group = 16,
              .kernel_group = 8,
              .launch_group = 8,
              .local_bytes = 0},
    Imitation{.key = "discrete",
              .name = "Discrete NVIDIA GPU",
              .is_integrated = false,
              .kernel_group = 64,
              .launch_group = 64,
              .failing_options = "-DSPLIT=1"},
    Imitation{.key = "no-products", .name = "GPU without products", .failing_options = "-DMETHOD="},
    Imitation{.key = "embedded", .name = "Embedded GPU", .profile = "EMBEDDED_PROFILE"},
    Imitation{.key = "wrong",
              .name = "Wrong GPU",
              .local_kind = CL_GLOBAL,
              .right_code = "ADD_PRODUCT(inputs, weights, sums)",
              .wrong_code = "ADD_PRODUCT(inputs, weights.yxzw, sums)"},
};

const Imitation& imitation() {
  const char* const key = std::getenv("WEFT_MOCK_DEVICE");
  for (const Imitation& known : imitations) {
    if (key != nullptr && known.key == key) return known;
  }
  std::fputs("WEFT_MOCK_DEVICE names no imitation\n", stderr);
  std::abort();
}

struct Counts {
  std::atomic<int> flushes{0};
  std::atomic<int> maps{0};
  std::atomic<int> refusals{0};

  ~Counts() { std::fprintf(stderr, "mock: %d flushes, %d maps, %d refusals\n", +flushes, +maps, +refusals); }
} counts;

bool is_enabled = false;

cl_int refuse(cl_int status) {
  ++counts.refusals;
  return status;
}

#define REAL(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

/// Where the answer to a query goes.
struct Answer {
  std::size_t room;
  void* value;
  std::size_t* size;

  cl_int bytes(const void* data, std::size_t count) const {
    if (value != nullptr && room < count) return CL_INVALID_VALUE;
    if (value != nullptr) std::memcpy(value, data, count);
    if (size != nullptr) *size = count;
    return CL_SUCCESS;
  }

  cl_int operator()(const char* text) const { return bytes(text, std::strlen(text) + 1); }
  cl_int operator()(const auto& number) const { return bytes(&number, sizeof number); }
};

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

// Like a Pixel's library, this one hands out its functions once it has been switched on.
extern "C" void enableOpenCL() { is_enabled = true; }

extern "C" void* loadOpenCLPointer(const char* name) {
  Dl_info self{};
  dladdr(&is_enabled, &self);
  return is_enabled ? dlsym(dlopen(self.dli_fname, RTLD_NOW), name) : nullptr;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info key, std::size_t room, void* value,
                       std::size_t* size) {
  const Imitation& mock = imitation();
  const Answer answer{room, value, size};
  switch (key) {
    case CL_DEVICE_NAME: return answer(mock.name);
    case CL_DEVICE_EXTENSIONS: return answer(mock.extensions);
    case CL_DEVICE_PROFILE: return answer(mock.profile);
    case CL_DEVICE_TYPE: return answer(cl_device_type{CL_DEVICE_TYPE_GPU});
    case CL_DEVICE_HOST_UNIFIED_MEMORY: return answer(cl_bool{mock.is_integrated});
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return answer(mock.device_group);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
      return answer(std::array{mock.device_group, mock.device_group, mock.device_group});
    case CL_DEVICE_LOCAL_MEM_TYPE: return answer(mock.local_kind);
    case CL_DEVICE_LOCAL_MEM_SIZE: return answer(mock.local_bytes);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return answer(mock.buffer_bytes);
    case CL_DEVICE_SINGLE_FP_CONFIG:
      return answer(cl_device_fp_config{CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN});
    default: return REAL(clGetDeviceInfo)(device, key, room, value, size);
  }
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info key,
                                std::size_t room, void* value, std::size_t* size) {
  if (key == CL_KERNEL_WORK_GROUP_SIZE) return Answer{room, value, size}(imitation().kernel_group);
  return REAL(clGetKernelWorkGroupInfo)(kernel, device, key, room, value, size);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, std::size_t bytes, void* host, cl_int* status) {
  if (bytes <= imitation().buffer_bytes) return REAL(clCreateBuffer)(context, flags, bytes, host, status);
  *status = refuse(CL_INVALID_BUFFER_SIZE);
  return nullptr;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint /*count*/, const char** texts,
                                     const std::size_t* /*lengths*/, cl_int* status) {
  const Imitation& mock = imitation();
  std::string source = texts[0];
  if (const std::size_t at = source.find(mock.right_code); at != std::string::npos)
    source.replace(at, mock.right_code.size(), mock.wrong_code);
  const char* text = source.c_str();
  return REAL(clCreateProgramWithSource)(context, 1, &text, nullptr, status);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                      void(CL_CALLBACK* notify)(cl_program, void*), void* data) {
  const std::string_view failing = imitation().failing_options;
  if (failing.empty() || std::string_view(options).find(failing) == std::string_view::npos)
    return REAL(clBuildProgram)(program, count, devices, options, notify, data);
  return refuse(CL_BUILD_PROGRAM_FAILURE);
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info key,
                             std::size_t room, void* value, std::size_t* size) {
  if (key == CL_PROGRAM_BUILD_LOG && !imitation().failing_options.empty())
    return Answer{room, value, size}("internal compiler error");
  return REAL(clGetProgramBuildInfo)(program, device, key, room, value, size);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint axes,
                              const std::size_t* offset, const std::size_t* global, const std::size_t* local,
                              cl_uint waits, const cl_event* wait_list, cl_event* event) {
  const Imitation& mock = imitation();
  std::size_t group = 1;
  for (cl_uint axis = 0; axis < axes; ++axis) group *= local[axis];
  cl_ulong local_bytes = 0;
  REAL(clGetKernelWorkGroupInfo)
  (kernel, nullptr, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_bytes, &local_bytes, nullptr);
  if (group > mock.kernel_group) return refuse(CL_INVALID_WORK_GROUP_SIZE);
  if (group > mock.launch_group || local_bytes > mock.local_bytes) return refuse(CL_OUT_OF_RESOURCES);
  return REAL(clEnqueueNDRangeKernel)(queue, kernel, axes, offset, global, local, waits, wait_list, event);
}

cl_int clFlush(cl_command_queue queue) {
  ++counts.flushes;
  return REAL(clFlush)(queue);
}

void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
                         std::size_t offset, std::size_t bytes, cl_uint waits, const cl_event* wait_list,
                         cl_event* event, cl_int* status) {
  ++counts.maps;
  return REAL(clEnqueueMapBuffer)(queue, buffer, blocks, flags, offset, bytes, waits, wait_list, event,
                                  status);
}

// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
