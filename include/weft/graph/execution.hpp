#pragma once

#include <algorithm>
#include <cstddef>
#include <future>
#include <memory>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "weft/graph/network.hpp"

namespace weft::inline v1 {

/// One user of a network: its arena, its variables and the tensors bound to it. Each thread needs its own.
///
/// Bound tensors are not owned, and must last through each run. Kernels use them where they are, unless they
/// are strided or in another memory than the kernel's. A call that fails leaves the execution usable.
class Execution {
 public:
  explicit Execution(const Network& network);
  Execution(Execution&& other) noexcept;
  Execution& operator=(Execution&& other) noexcept;
  ~Execution();

  /// The view has the input's type, and its quantisation or none. A new shape resizes the input. A view that
  /// `output` returned is copied at once, since the next run ends its life.
  void bind_input(const PortKey& key, const AnyConstView& view);

  void bind_input(const PortKey& input, const DeviceBindable auto& on_device) {
    bind_device_input(input, device_binding(on_device));
  }

  /// A temporary would be gone before the run.
  template <class T>
  void bind_input(const PortKey&, Tensor<T>&&) = delete;

  /// Binds an input to host memory of the execution's own, and returns that for you to fill.
  template <class T = void>
  TensorView<T> input(const PortKey& key) {
    const AnyView view = any_input(key);
    return {static_cast<T*>(view.data()), view.info()};
  }

  /// A new shape unbinds the input. The network is planned for it when next needed, with the weights as they
  /// are. Recent plans are kept.
  void resize_input(const PortKey& input, const Shape& shape);

  /// Has runs write an output into your tensor. `AnyView{}` undoes that.
  void bind_output(const PortKey& output, const AnyView& view);

  /// A run enqueues the work on such an output, and does not wait for it.
  void bind_output(const PortKey& output, const DeviceBindable auto& on_device) {
    bind_device_output(output, device_binding(on_device));
  }

  /// Plans for the inputs' shapes now, if they have changed, and not in the next run.
  void prepare();

  void run();

  /// Runs on a new thread. Leave the execution and its tensors alone until the future is ready.
  [[nodiscard]] std::future<void> run_async() {
    return std::async(std::launch::async, [this] { run(); });
  }

  /// Runs once, and returns the time of each layer.
  std::vector<LayerProfile> profile();

  /// An output of the last run, valid until the next run or plan.
  template <class T = void>
  TensorView<const T> output(const PortKey& key) const {
    const AnyConstView view = any_output(key);
    return {static_cast<const T*>(view.data()), view.info()};
  }

  /// The inputs with their current shapes.
  const std::vector<Port>& inputs() const;

  /// The outputs, as the inputs' current shapes make them. Where some size depends on data, they are as the
  /// last run left them.
  const std::vector<Port>& outputs();

  /// Gives every variable its first value, which by default is real zeros. So does a change of its batch.
  void reset_state();

  /// A copy of a variable.
  AnyTensor state(const PortKey& variable);

  void set_state(const PortKey& variable, const AnyConstView& value);

  /// An empty function turns it off.
  void set_debug_callback(DebugCallback callback);

  /// Of the current plan, in all memories.
  std::size_t arena_bytes() const;
  /// The host memory that the layers share for their own work.
  std::size_t scratch_bytes() const;

 private:
  AnyView any_input(const PortKey& key);
  AnyConstView any_output(const PortKey& key) const;
  void bind_device_input(const PortKey& input, const DeviceBinding& tensor);
  void bind_device_output(const PortKey& output, const DeviceBinding& tensor);

  std::unique_ptr<detail::Executor> executor_;
};

}  // namespace weft::inline v1

#if WEFT_HEADER_ONLY
#include "weft/detail/graph/runtime/execution.ipp"
#endif
