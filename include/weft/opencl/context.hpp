#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "weft/core/tensor.hpp"
#include "weft/detail/opencl/runtime/runtime.hpp"
#include "weft/opencl/device_tensor.hpp"
#include "weft/opencl/runtime.hpp"

namespace weft::inline v1 {

/// The backend that runs operators on an OpenCL device: a queue, and the programs built for it. It is a
/// shared handle, which several threads may use at once. Operators enqueue their work in order and return;
/// `download` and `wait` wait for it, and raise any error that a kernel found in its data.
class OpenCL {
 public:
  static constexpr std::string_view name = "opencl";

  template <class T>
  using View = DeviceTensor<std::remove_const_t<T>>;

  using Options = OpenCLOptions;

  /// On the best device of all platforms. Raises `Unsupported` if there is none.
  OpenCL();
  explicit OpenCL(const Options& options);

  /// On one of `devices()`, whatever `options.device` says.
  explicit OpenCL(const OpenCLDevice& device, const Options& options = {});

  /// On the user's queue, which also decides the device and whether commands are profiled.
  explicit OpenCL(const cl::CommandQueue& queue, const Options& options = {});

  explicit OpenCL(std::same_as<cl_command_queue> auto queue, const Options& options = {})
      : OpenCL(cl::CommandQueue(queue, true), options) {}

  /// Empty where no device matches.
  static std::optional<OpenCL> try_create(const Options& options = {});

  /// The devices of all platforms that can run weft's kernels, the best first: GPUs before others, and
  /// discrete ones before integrated.
  static std::vector<OpenCLDevice> devices();

  const OpenCLDevice& device() const { return runtime_->device; }
  const cl::Context& context() const { return runtime_->context; }
  const cl::CommandQueue& queue() const { return runtime_->stream.queue(); }

  /// How many programs this context has compiled from source, and how many it has read from `cache_dir`.
  int programs_built() const { return runtime_->programs.built(); }
  int programs_loaded() const { return runtime_->programs.loaded(); }

  /// Uninitialised device memory, in which `wrap` can place tensors.
  cl::Buffer allocate_buffer(std::size_t bytes) const { return create_buffer(bytes, nullptr); }

  /// A tensor whose elements are not initialised.
  AnyDeviceTensor allocate(const std::same_as<TensorInfo> auto& info) const {
    detail::check_info(info, "OpenCL", "the tensor");
    return wrap(allocate_buffer(info.bytes()), info);
  }

  template <Element T>
  DeviceTensor<T> allocate(const Shape& shape, Quantization quantization = {}) const {
    return allocate(TensorInfo{data_type_of<T>, shape, std::move(quantization)}).template as<T>();
  }

  /// A tensor in a buffer of this context, without a copy. The offset is a multiple of the element's size.
  AnyDeviceTensor wrap(const cl::Buffer& buffer, const TensorInfo& info, std::size_t byte_offset = 0) const;

  template <Element T>
  DeviceTensor<T> wrap(const cl::Buffer& buffer, const Shape& shape, std::size_t byte_offset = 0,
                       Quantization quantization = {}) const {
    return wrap(buffer, {data_type_of<T>, shape, std::move(quantization)}, byte_offset).template as<T>();
  }

  template <Element T>
  DeviceTensor<T> wrap(cl_mem buffer, const Shape& shape, std::size_t byte_offset = 0,
                       Quantization quantization = {}) const {
    return wrap<T>(cl::Buffer(buffer, true), shape, byte_offset, std::move(quantization));
  }

  /// A copy on the device. The host's tensor may be changed or freed as soon as this returns.
  template <class T>
  View<T> upload(const TensorView<T>& host) const {
    if constexpr (std::is_void_v<T>) {
      return upload_new(host);
    } else {
      return upload_new(host).template as<std::remove_const_t<T>>();
    }
  }

  template <class T>
  DeviceTensor<T> upload(const Tensor<T>& host) const {
    return upload(host.view());
  }

  /// Copies into an existing tensor of the same type and shape.
  void upload(const AnyConstView& host, const AnyDeviceTensor& target) const;

  /// Waits for the queue, and copies a tensor to the host.
  template <class T>
  Tensor<T> download(const DeviceTensor<T>& source) const {
    require_own(source);
    Tensor<T> host(source.info());
    download(source, host);
    return host;
  }

  /// Waits for the queue, and copies into host memory of the same type and shape.
  void download(const AnyDeviceTensor& source, const AnyView& host) const;

  /// Enqueues a copy between two tensors of the same number of bytes, which do not overlap.
  void copy(const AnyDeviceTensor& source, const AnyDeviceTensor& target) const;

  /// Returns when all that was enqueued has run.
  void wait() const;

  /// Runs `work`, waits, and returns the milliseconds that the device spent on what it enqueued. On a queue
  /// without profiling, that is the host's time, which includes the launches and the wait.
  double time(FunctionRef<void()> work) const;

  /// For weft's own use.
  detail::Runtime& runtime() const { return *runtime_; }

  /// Fails unless the tensor is in a buffer of this context.
  template <class T>
  void require_own(const DeviceTensor<T>& tensor) const {
    detail::require(tensor.memory() != nullptr,
                    "OpenCL: a device tensor is absent, expected one with a buffer");
    detail::require(tensor.memory()->context == context()(), "OpenCL: the tensor ", tensor.info(),
                    " belongs to another context, expected one of this context");
  }

 private:
  static std::optional<OpenCLDevice> find_device(std::string_view part);

  static OpenCLDevice require_device(std::string_view part);

  /// OpenCL has no empty buffers, so an empty tensor gets a byte.
  cl::Buffer create_buffer(std::size_t bytes, const void* content) const;

  AnyDeviceTensor upload_new(const AnyConstView& host) const;

  static void require_memory(const AnyConstView& host);

  /// Returns whether there is anything to copy.
  bool check_transfer(const AnyConstView& host, const AnyDeviceTensor& tensor) const;

  std::shared_ptr<detail::Runtime> runtime_;
};

}  // namespace weft::inline v1

#if WEFT_HEADER_ONLY
#include "weft/detail/opencl/runtime/context.ipp"
#endif
