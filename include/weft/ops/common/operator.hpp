#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "weft/core/tensor.hpp"
#include "weft/ops/common/host_staging.hpp"
#include "weft/ops/common/kernel.hpp"
#include "weft/ops/common/operation.hpp"
#include "weft/profile/span.hpp"

namespace weft::inline v1::detail {

/// A backend whose tensors are in host memory.
template <class Backend>
concept HostBackend = std::same_as<OutputOf<Backend>, AnyView>;

/// Makes the kernel of an operation from validated, dense weights.
template <class Backend>
using KernelFactory = std::unique_ptr<AnyKernel<Backend>> (*)(const Backend&, const Operation&, Weights,
                                                              DataType);

template <class Kernel, class Params, class Backend>
std::unique_ptr<AnyKernel<Backend>> make_kernel(const Backend& backend, const Operation& operation,
                                                Weights weights, DataType type) {
  // `make_unique` would compile one more kind of pointer for each kernel.
  return std::unique_ptr<AnyKernel<Backend>>(
      new KernelHolder<Kernel, Backend>(backend, *operation.get_if<Params>(), weights, type));
}

template <class Params, class T, class Backend>
inline constexpr KernelFactory<Backend> kernel_factory =
    make_kernel<typename Implementation<Params, T, Backend>::Kernel, Params, Backend>;

/// An operator on a backend, with its types erased: the body of every functor, and a layer of a compiled
/// graph. It validates, plans again when the tensors change, and runs the kernel.
template <class Backend>
class Operator {
 public:
  using Inputs = std::span<const InputOf<Backend>>;
  using Outputs = std::span<const OutputOf<Backend>>;

  Operator(Backend backend, Operation operation, DataType type, Weights weights,
           KernelFactory<Backend> factory)
      : backend_(std::move(backend)), operation_(std::move(operation)), type_(type) {
    const Span span(span_layer, SpanPhase::compilation, operation_.name());
    record(weights, weights_);
    for (const AnyConstView& weight : weights) {
      require(weight.data() != nullptr || weight.info().bytes() == 0, operation_.name(),
              ": a weight tensor has a null pointer, expected memory");
      require_indexable(weight.info());
    }
    const Validator validator(operation_);
    validator.check_setup(type_, weights_);
    HostStaging().call(
        validator.rules(), heap_allocator(), weights, {},
        [&](Weights dense, auto /*outputs*/) { kernel_ = factory(backend_, operation_, dense, type_); });
  }

  /// Shares the packed weights, and starts without a plan.
  Operator(const Operator& other)
      : backend_(other.backend_),
        operation_(other.operation_),
        type_(other.type_),
        weights_(other.weights_),
        kernel_(other.kernel_->clone()) {}

  Operator(Operator&&) noexcept = default;
  Operator& operator=(Operator&&) noexcept = default;
  Operator& operator=(const Operator& other) { return *this = Operator(other); }
  ~Operator() = default;

  const Backend& backend() const { return backend_; }
  const Operation& operation() const { return operation_; }
  std::string_view variant() const { return kernel_->variant(); }

  Shape output_shape(Infos inputs, int index = 0) const {
    return Validator(operation_).output_shape({inputs, weights_}, index);
  }

  /// Validates and plans, and returns the bytes of scratch that `run` then needs.
  std::size_t plan(Infos inputs, Infos outputs) {
    planned_ = false;
    inputs_.assign(inputs.begin(), inputs.end());
    outputs_.assign(outputs.begin(), outputs.end());
    return plan_recorded();
  }

  /// Runs the current plan with no check, for a caller that owns the tensors and the scratch.
  void run(const Call<Backend>& call) {
    if (has_work_) kernel_->run(call);
  }

  /// Plans, and allocates all that a direct call on such tensors needs.
  void prepare(Infos inputs, Infos outputs) { reserve(plan(inputs, outputs)); }

  /// A direct call, on any views.
  void operator()(Inputs inputs, Outputs outputs) {
    if (!planned_ || !matches(inputs, inputs_) || !matches(outputs, outputs_)) {
      planned_ = false;
      record(inputs, inputs_);
      record(outputs, outputs_);
      reserve(plan_recorded());
    }
    const Span span(span_layer, SpanPhase::compute, operation_.name());
    if constexpr (HostBackend<Backend>) {
      staging_.call(Validator(operation_).rules(), backend_.allocator(), inputs, outputs,
                    [this](Inputs dense_inputs, Outputs dense_outputs) {
                      run({dense_inputs, dense_outputs, scratch_.data()});
                    });
    } else {
      call_on_device(backend_, Validator(operation_).rules(), inputs, outputs,
                     [this](Inputs safe_inputs, Outputs safe_outputs) {
                       run({safe_inputs, safe_outputs});
                     });
    }
  }

 private:
  static constexpr SpanLayer span_layer = HostBackend<Backend> ? SpanLayer::cpu : SpanLayer::driver;

  static bool matches(const auto& views, const std::vector<TensorInfo>& infos) {
    return std::equal(views.begin(), views.end(), infos.begin(), infos.end(),
                      [](const auto& view, const TensorInfo& info) { return view.info() == info; });
  }

  static void record(const auto& views, std::vector<TensorInfo>& infos) {
    infos.resize(views.size());
    for (std::size_t index = 0; index < infos.size(); ++index) infos[index] = views[index].info();
  }

  /// Whatever `limits()` allows, kernels count in 32 bits: along an axis on the host, and through a whole
  /// tensor on a device.
  void require_indexable(const TensorInfo& tensor) const {
    constexpr Index most = range_of<std::int32_t>.max;
    if (!tensor.present() || tensor.shape.size() <= most) return;
    const Index longest = *std::max_element(tensor.shape.begin(), tensor.shape.end());
    require<ResourceError>(HostBackend<Backend> && longest <= most, operation_.name(), ": ", tensor,
                           " is too large for 32-bit indices");
  }

  std::size_t plan_recorded() {
    const Span span(span_layer, SpanPhase::compilation, operation_.name());
    Validator(operation_).check_call({inputs_, weights_}, outputs_);
    Checker{operation_.name()}.type(inputs_.empty() ? outputs_[0] : inputs_[0], "the first tensor", type_);
    for (const TensorInfo& input : inputs_) require_indexable(input);
    has_work_ = false;
    for (const TensorInfo& output : outputs_) {
      require_indexable(output);
      has_work_ |= output.shape.size() > 0;
    }
    return has_work_ ? kernel_->plan(inputs_, outputs_) : 0;
  }

  void reserve([[maybe_unused]] std::size_t scratch_bytes) {
    if constexpr (HostBackend<Backend>) scratch_.reserve(scratch_bytes, backend_.allocator());
    planned_ = true;
  }

  Backend backend_;
  Operation operation_;
  DataType type_;
  std::vector<TensorInfo> weights_;
  std::unique_ptr<AnyKernel<Backend>> kernel_;

  std::vector<TensorInfo> inputs_;
  std::vector<TensorInfo> outputs_;
  Buffer scratch_;
  HostStaging staging_;
  bool has_work_ = false;
  /// Whether a direct call on `inputs_` and `outputs_` can run at once.
  bool planned_ = false;
};

/// The factory for a type known only at run time. Instantiates the kernel for every type. It is null for a
/// type that the operator does not take, which `Operator` refuses before it uses the factory.
template <Defined Params, class Backend>
KernelFactory<Backend> find_factory(DataType type) {
  KernelFactory<Backend> factory = nullptr;
  Definition<Params>::Types::for_each([&]<class T>(T) {
    if (type == data_type_of<T>) factory = kernel_factory<Params, T, Backend>;
  });
  return factory;
}

template <Defined Params, class Backend>
Operator<Backend> make_operator(const Backend& backend, const Params& params, DataType type,
                                Weights weights = {}) {
  return {backend, params, type, weights, find_factory<Params, Backend>(type)};
}

}  // namespace weft::inline v1::detail
