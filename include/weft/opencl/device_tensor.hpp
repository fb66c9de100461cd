#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

#include "weft/core/tensor_info.hpp"
#include "weft/opencl/api.hpp"

namespace weft::inline v1 {
namespace detail {

/// The alignment that the widest vector load needs.
inline constexpr std::size_t vector_bytes = 16;

/// A buffer, with what is asked of it at every call.
struct DeviceMemory {
  explicit DeviceMemory(cl::Buffer memory)
      : buffer(std::move(memory)),
        context(query<cl_context>(clGetMemObjectInfo, buffer(), CL_MEM_CONTEXT)),
        bytes(query<std::size_t>(clGetMemObjectInfo, buffer(), CL_MEM_SIZE)),
        root(query<cl_mem>(clGetMemObjectInfo, buffer(), CL_MEM_ASSOCIATED_MEMOBJECT)),
        origin(query<std::size_t>(clGetMemObjectInfo, buffer(), CL_MEM_OFFSET)),
        host_address(
            reinterpret_cast<std::uintptr_t>(query<void*>(clGetMemObjectInfo, buffer(), CL_MEM_HOST_PTR))) {
    if (root == nullptr) root = buffer();
  }

  static inline std::atomic<std::uint64_t> count{0};

  cl::Buffer buffer;
  cl_context context;
  std::size_t bytes;
  /// The buffer that this is a sub-buffer of, or else itself, and where in that it starts.
  cl_mem root;
  std::size_t origin;
  /// Of a buffer over the user's memory, which a device may use in place however it is aligned.
  std::uintptr_t host_address;
  /// Never used twice, unlike the handle of a released buffer.
  std::uint64_t serial = ++count;
};

}  // namespace detail

/// A dense row-major tensor in an OpenCL buffer, made by `OpenCL::upload`, `allocate` or `wrap`. It is a
/// shared handle: copies name the same memory, and keep it alive. `T` is `void` where the element type is
/// known only at run time.
template <class T>
class DeviceTensor {
 public:
  /// An absent tensor.
  DeviceTensor() = default;

  /// Forgets the element type.
  template <Element From>
  requires std::is_void_v<T> DeviceTensor(const DeviceTensor<From>& other)
      : memory_(other.memory_), byte_offset_(other.byte_offset_), info_(other.info_) {}

  /// The tensor with its element type restored. Fails if it holds another.
  template <Element To>
  DeviceTensor<To> as() const {
    detail::require(type() == data_type_of<To>, "the tensor holds ", type(), ", expected ", data_type_of<To>);
    return {memory_, byte_offset_, info_};
  }

  /// Another tensor in the same buffer, which starts `byte_offset` after this one does.
  DeviceTensor<void> alias(TensorInfo info, std::size_t byte_offset = 0) const {
    return {memory_, byte_offset_ + std::min(byte_offset, SIZE_MAX - byte_offset_), std::move(info)};
  }

  cl::Buffer buffer() const { return memory_ ? memory_->buffer : cl::Buffer(); }
  std::size_t byte_offset() const { return byte_offset_; }
  const TensorInfo& info() const { return info_; }
  DataType type() const { return info_.type; }
  const Shape& shape() const { return info_.shape; }
  const Quantization& quantization() const { return info_.quantization; }
  int rank() const { return info_.shape.rank(); }
  std::size_t size() const { return static_cast<std::size_t>(info_.shape.size()); }

  /// Whether the first element is on a multiple of 16 bytes, which the fastest kernels need.
  bool is_aligned() const {
    return !memory_ ||
           (memory_->host_address % detail::vector_bytes == 0 && byte_offset_ % detail::vector_bytes == 0);
  }

  /// For weft's own use. Null for an absent tensor.
  const detail::DeviceMemory* memory() const { return memory_.get(); }

 private:
  template <class>
  friend class DeviceTensor;
  friend class OpenCL;

  DeviceTensor(std::shared_ptr<const detail::DeviceMemory> memory, std::size_t byte_offset, TensorInfo info)
      : memory_(std::move(memory)), byte_offset_(byte_offset), info_(std::move(info)) {
    detail::require(memory_ && info_.present(),
                    "DeviceTensor: the tensor is absent, expected one with a buffer and a type");
    detail::check_info(info_, "DeviceTensor", "the tensor");
    detail::require(byte_offset % size_of(type()) == 0, "DeviceTensor: the byte offset is ", byte_offset,
                    ", expected a multiple of ", size_of(type()), " for ", type());
    detail::require(byte_offset <= memory_->bytes && info_.bytes() <= memory_->bytes - byte_offset,
                    "DeviceTensor: the buffer has ", memory_->bytes, " bytes, expected room for ", info_,
                    " at the byte offset ", byte_offset);
  }

  std::shared_ptr<const detail::DeviceMemory> memory_;
  std::size_t byte_offset_ = 0;
  TensorInfo info_;
};

/// A device tensor whose element type is known only at run time.
using AnyDeviceTensor = DeviceTensor<void>;

}  // namespace weft::inline v1
