#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "weft/detail/opencl/runtime/constants.hpp"
#include "weft/detail/opencl/runtime/defines.hpp"
#include "weft/detail/opencl/runtime/kernel_arguments.hpp"
#include "weft/detail/opencl/runtime/staging.hpp"
#include "weft/detail/operator/operator.hpp"

namespace weft::inline v1::detail {

/// A count of work-items or work-groups along each axis. `x` varies fastest.
struct Grid {
  Index x = 1;
  Index y = 1;
  Index z = 1;

  Index size() const { return x * y * z; }
};

/// The largest power of two, up to `wanted`, that the device takes as the width of a work-group.
inline int group_size(const OpenCL& gpu, int wanted = 256) {
  const OpenCLDevice& device = gpu.device();
  return static_cast<int>(std::bit_floor(
      static_cast<unsigned>(std::min({wanted, device.max_group_size, device.max_group_extents[0]}))));
}

/// The same for a group that has so many bytes of local memory for each work-item.
inline int group_size(const OpenCL& gpu, int wanted, std::size_t local_bytes_each) {
  const std::uint64_t fitting = gpu.device().local_memory_bytes / local_bytes_each;
  require<DeviceError>(fitting > 0, "OpenCL: ", gpu.device().name,
                       " has too little local memory for this layer");
  return group_size(gpu, static_cast<int>(std::min<std::uint64_t>(wanted, fitting)));
}

/// One kernel of one operator, ready to be enqueued again and again:
///
///     launch.select(generated::unary, "map", {{"T", input.type}});   // when planning
///     launch.cover({count});
///     launch(input, output, count);                                  // when running
///
/// It passes to the driver only the arguments that have changed. A copy starts with no kernel, because
/// threads cannot share one.
class Launch {
 public:
  explicit Launch(OpenCL gpu) : gpu_(std::move(gpu)) {}
  Launch(const Launch& other) : gpu_(other.gpu_) {}
  Launch(Launch&&) noexcept = default;
  Launch& operator=(const Launch& other) { return *this = Launch(other); }
  Launch& operator=(Launch&&) noexcept = default;
  ~Launch() = default;

  const OpenCL& gpu() const { return gpu_; }

  /// Chooses the kernel, and builds its program if no one has yet. Choosing the same again costs nothing.
  /// The source's text must outlive the launch. Raises a `DeviceError` if the kernel does not build or fit.
  void select(const KernelSource& source, std::string_view kernel, const Defines& defines = {});

  /// Runs at least `items` work-items: the count is rounded up to whole groups, so the kernel checks its
  /// position. A `reqd_work_group_size` takes the place of `group`; any other is halved until it fits,
  /// and again if the driver refuses the launch.
  void cover(const Grid& items, const Grid& group = {default_group_size});

  /// Runs exactly `groups` work-groups, whose size is settled as in `cover`.
  void cover_groups(const Grid& groups, const Grid& group);

  /// The most work-items that a group of the selected kernel may have.
  Index max_group_size() const { return max_group_size_; }

  /// Whether the driver has ever taken a launch of the selected program.
  bool is_proven() const { return program_->has_run; }

  /// Enqueues the kernel. An argument is a `DeviceTensor` (`INPUT` or `OUTPUT` in the kernel, and null if
  /// absent), a `Borrower`, a `DeviceFault` (`FAULT`), `LocalMemory`, or a number or struct of the kernel's
  /// layout.
  template <class... Arguments>
  void operator()(const Arguments&... arguments) {
    if (global_[0] * global_[1] * global_[2] == 0) return;
    next_ = 0;
    (pass(arguments), ...);
    enqueue();
    if constexpr ((std::is_same_v<Arguments, DeviceFault> || ...)) gpu_.runtime().faults.arm();
  }

 private:
  using Extents = std::array<std::size_t, 3>;
  static constexpr Index default_group_size = 128;

  static Extents extents(const Grid& grid) {
    return {static_cast<std::size_t>(grid.x), static_cast<std::size_t>(grid.y),
            static_cast<std::size_t>(grid.z)};
  }

  template <class T>
  T property(cl_kernel_work_group_info key) const {
    return query<T>(clGetKernelWorkGroupInfo, kernel_(), gpu_.device().handle(), key);
  }

  /// What `cover` or `cover_groups` asked for.
  struct Coverage {
    Grid count;
    bool counts_groups = false;
    Grid group;
  };

  void check_local_memory() const;
  Grid fit(const Grid& wanted) const;
  void arrange();
  /// Returns whether a launch that ended with this status is worth another try, with the smaller groups that
  /// it sets.
  bool shrinks_after(cl_int status);

  /// Sets the next argument to `value`, unless `identity` shows that it has that value.
  template <class Identity>
  void set(const Identity& identity, std::size_t size, const void* value) {
    set_bytes({reinterpret_cast<const char*>(&identity), sizeof identity}, size, value);
  }

  void set_bytes(std::string_view bytes, std::size_t size, const void* value);

  template <class T>
  void pass(const DeviceTensor<T>& tensor, const DeviceMemory* lent = nullptr) {
    const DeviceMemory* memory = tensor.memory();
    if (memory != nullptr) gpu_.require_own(tensor);
    if (memory != nullptr && lent != nullptr && memory->buffer() == lent->buffer()) memory = nullptr;
    cl_mem buffer = memory != nullptr ? memory->buffer() : nullptr;
    set(memory != nullptr ? memory->serial : 0, sizeof(cl_mem), &buffer);
    pass(static_cast<cl_ulong>(tensor.byte_offset()));
  }

  void pass(const Borrower& borrower) {
    pass(borrower.tensor, gpu_.runtime().traits.buffers_are_costly ? borrower.lender.memory() : nullptr);
  }

  void pass(const DeviceFault& fault) {
    cl_mem buffer = gpu_.runtime().faults.buffer();
    set(fault.code, sizeof(cl_mem), &buffer);
    pass(fault.code);
  }

  void pass(const LocalMemory& memory) { set(memory.bytes, memory.bytes, nullptr); }

  template <class Value>
  void pass(const Value& value) {
    static_assert(std::is_trivially_copyable_v<Value> && !std::is_same_v<Value, bool> &&
                  !std::is_pointer_v<Value>);
    set(value, sizeof value, &value);
  }

  void enqueue();

  OpenCL gpu_;
  const char* source_ = nullptr;
  std::string name_;
  Defines defines_;
  ProgramCache::Program* program_ = nullptr;
  cl::Kernel kernel_;
  Index max_group_size_ = 1;
  Extents required_group_{};
  Coverage coverage_;
  Extents global_{};
  Extents local_{};
  /// The bytes that identify the value of each argument.
  std::vector<std::string> arguments_;
  cl_uint next_ = 0;
};

}  // namespace weft::inline v1::detail

#if WEFT_HEADER_ONLY
#include "weft/detail/opencl/runtime/launch.ipp"
#endif
