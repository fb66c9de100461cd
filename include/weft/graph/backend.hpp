#pragma once

// The interface through which a compiled network reaches hardware. `weft::backend(context)` gives the
// library's implementations; a backend of your own derives from `Backend` and `LayerKernel`, and from
// `Device` if it has memory of its own.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "weft/core/allocator.hpp"
#include "weft/core/function_ref.hpp"
#include "weft/graph/layer.hpp"
#include "weft/ops/common/layer_kernel.hpp"

namespace weft::inline v1 {

/// The options of one model.
struct CompileOptions {
  /// Whether to run the passes that rewrite the graph and that let tensors share memory.
  bool optimize = true;
  /// Whether float32 layers compute on float16 tensors. Inputs, outputs and variables keep their types.
  bool fp16 = false;
  /// Passed on to `Backend::make_kernel`. The library's own backends take their options from their contexts.
  std::map<std::string, std::string, std::less<>> backend_options{};
  /// Whether float activations that meet 8-bit or 4-bit weights are quantised as they run.
  /// That is faster, and less exact. See `DynamicFullyConnected` and `DynamicConv2d`.
  bool dynamic_quantization = false;
};

/// A user's tensor on a device. `api` says what its memory is, as "opencl" does for a `cl_mem`.
struct DeviceBinding {
  std::string_view api{};
  TensorHandle handle{};
};

/// A tensor on a device that an `Execution` can bind: one with a `device_binding` in its namespace.
template <class Tensor>
concept DeviceBindable = requires(const Tensor& tensor) {
  DeviceBinding{device_binding(tensor)};
};

/// Times a device's work without waiting for each piece.
class DeviceTimer {
 public:
  virtual ~DeviceTimer() = default;

  /// Calls `enqueue`, and notes the work that it adds to the queue.
  virtual void time(FunctionRef<void()> enqueue) = 0;
  /// Waits, and returns the time of the work of each call to `time`.
  virtual std::vector<double> milliseconds() = 0;
};

/// A tensor on a device, and the host memory that is to hold it.
struct Download {
  const TensorHandle* from = nullptr;
  void* to = nullptr;
};

/// Memory apart from the host's, and a queue that works on it in order. Executions on several threads share
/// it. Sizes are never 0.
class Device {
 public:
  virtual ~Device() = default;

  /// The pointer is the `memory` of handles.
  virtual std::shared_ptr<void> allocate(std::size_t bytes) const = 0;
  /// Returns once `from` may change.
  virtual void upload(const void* from, const TensorHandle& to) const = 0;
  /// Returns once `to` holds the tensor.
  virtual void download(const TensorHandle& from, void* to) const = 0;
  virtual void copy(const TensorHandle& from, const TensorHandle& to) const = 0;
  /// Waits for the queue.
  virtual void finish() const = 0;

  /// Whether the kernels can use this `memory` of a user's, which belongs to the named interface.
  virtual bool can_use(std::string_view /*api*/, void* /*memory*/) const { return false; }
  /// The most that one `allocate` can give. A larger arena comes in parts.
  virtual std::size_t max_allocation_bytes() const { return SIZE_MAX; }
  /// With no timer, a profile waits after each layer.
  virtual std::unique_ptr<DeviceTimer> make_timer() const { return nullptr; }
  /// Fetches all the outputs of a run, which lets a device wait just once.
  virtual void download_all(std::span<const Download> downloads) const {
    for (const Download& one : downloads) download(*one.from, one.to);
  }
};

/// The answer to a support query.
struct Support {
  bool supported = true;
  std::string reason{};

  static Support refused(std::string reason) { return {false, std::move(reason)}; }
  explicit operator bool() const { return supported; }
};

/// A place where layers can run.
class Backend {
 public:
  virtual ~Backend() = default;

  /// Such as "cpu".
  virtual std::string_view name() const = 0;
  /// The hardware, in words.
  virtual std::string description() const { return std::string(name()); }

  /// Whether it can run a valid layer, and if not, why.
  virtual Support supports(const LayerSignature& layer) const = 0;

  /// Makes the kernel of a supported layer. The dense host `weights` last for this call only.
  virtual std::unique_ptr<LayerKernel> make_kernel(const LayerSignature& layer,
                                                   std::span<const AnyConstView> weights,
                                                   const CompileOptions& options) const = 0;

  /// Null for a backend that works in host memory. Tensors are copied only between different devices.
  virtual std::shared_ptr<const Device> device() const { return nullptr; }
  /// The first host backend of a network supplies its host memory.
  virtual std::shared_ptr<Allocator> allocator() const { return detail::heap_allocator(); }
};

/// Backends in order of preference.
using Backends = std::vector<std::shared_ptr<const Backend>>;

/// What a backend runs on.
struct DeviceSpec {
  std::string backend{};
  std::string description{};
  bool host_memory = true;
};

inline std::vector<DeviceSpec> device_specs(const Backends& backends) {
  std::vector<DeviceSpec> specs;
  for (const auto& backend : backends) {
    specs.push_back({std::string(backend->name()), backend->description(), backend->device() == nullptr});
  }
  return specs;
}

}  // namespace weft::inline v1
