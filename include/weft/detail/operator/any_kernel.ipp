#pragma once

#include <algorithm>

#include "weft/detail/operator/any_kernel.hpp"
#include "weft/detail/operator/host_staging.hpp"
#include "weft/detail/operator/validator.hpp"

namespace weft::inline v1::detail {

/// Whatever `limits()` allows, kernels count in 32 bits: along an axis on the host, and through a whole
/// tensor on a device.
inline void require_indexable(std::string_view name, const TensorInfo& tensor, bool on_host) {
  constexpr Index most = range_of<std::int32_t>.max;
  if (!tensor.present() || tensor.shape.size() <= most) return;
  const Index longest = *std::max_element(tensor.shape.begin(), tensor.shape.end());
  require<ResourceError>(on_host && longest <= most, name, ": ", tensor, " is too large for 32-bit indices");
}

template <class Context>
WEFT_COLD std::unique_ptr<AnyKernel<Context>> AnyKernel<Context>::make(const Context& context,
                                                                       const Operation& operation,
                                                                       DataType type, Weights weights,
                                                                       KernelFactory<Context> factory) {
  const Span span(span_layer_of<Context>, SpanPhase::compilation, operation.name());
  std::vector<TensorInfo> infos(weights.size());
  for (std::size_t index = 0; const AnyConstView& weight : weights) {
    require(weight.data() != nullptr || weight.info().bytes() == 0, operation.name(),
            ": a weight tensor has a null pointer, expected memory");
    require_indexable(operation.name(), weight.info(), HostContext<Context>);
    infos[index++] = weight.info();
  }
  const Validator validator(operation);
  validator.check_setup(type, infos);

  std::unique_ptr<AnyKernel> kernel;
  HostStaging().call(validator.rules(), heap_allocator(), weights, {}, [&](Weights dense, auto /*outputs*/) {
    kernel.reset(factory(context, operation, dense, type));
  });
  return kernel;
}

template <class Context>
AnyKernel<Context>::AnyKernel(const Context& context, std::string_view name)
    : context_(context), name_(name) {}

template <class Context>
AnyKernel<Context>::AnyKernel(const AnyKernel& other) : AnyKernel(other.context_, other.name_) {}

template <class Context>
WEFT_COLD AnyKernel<Context>::~AnyKernel() = default;

template <class Context>
std::size_t AnyKernel<Context>::plan(Infos inputs, Infos outputs) {
  const Span span(span_layer_of<Context>, SpanPhase::compilation, name_);
  has_work_ = false;
  for (const TensorInfo& input : inputs) require_indexable(name_, input, HostContext<Context>);
  for (const TensorInfo& output : outputs) {
    require_indexable(name_, output, HostContext<Context>);
    has_work_ |= output.shape.size() > 0;
  }
  return has_work_ ? plan_kernel(inputs, outputs) : 0;
}

template <class Context>
void AnyKernel<Context>::bind(std::span<const TensorHandle> inputs, std::span<const TensorHandle> outputs,
                              std::byte* scratch) {
  inputs_.resize(inputs.size());
  outputs_.resize(outputs.size());
  for (std::size_t index = 0; index < inputs.size(); ++index)
    inputs_[index] = HandleView<Context>::of(context_, inputs[index]);
  for (std::size_t index = 0; index < outputs.size(); ++index)
    outputs_[index] = HandleView<Context>::of(context_, outputs[index]);
  call_ = {inputs_, outputs_, scratch};
}

template <class Context>
void AnyKernel<Context>::run_ahead_of(Relay& relay) {
  call_.relay = &relay;
  run();
  call_.relay = nullptr;
}

}  // namespace weft::inline v1::detail
