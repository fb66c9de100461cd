#pragma once

#include <algorithm>

#include "weft/detail/operator/operator.hpp"

namespace weft::inline v1::detail {

template <class View>
bool have_infos(std::span<const View> views, const std::vector<TensorInfo>& infos) {
  return std::equal(views.begin(), views.end(), infos.begin(), infos.end(),
                    [](const View& view, const TensorInfo& info) { return view.info() == info; });
}

template <class View>
void record_infos(std::span<const View> views, std::vector<TensorInfo>& infos) {
  infos.resize(views.size());
  for (std::size_t index = 0; index < infos.size(); ++index) infos[index] = views[index].info();
}

template <class Context>
Operator<Context>::Operator(const Context& context, const Operation& operation, DataType type,
                            Weights weights, KernelFactory<Context> factory)
    : context_(context),
      operation_(operation),
      type_(type),
      kernel_(AnyKernel<Context>::make(context, operation, type, weights, factory)) {
  record_infos(weights, weights_);
}

template <class Context>
Operator<Context>::Operator(const Operator& other)
    : context_(other.context_),
      operation_(other.operation_),
      type_(other.type_),
      weights_(other.weights_),
      kernel_(static_cast<AnyKernel<Context>*>(other.kernel_->clone().release())) {}

template <class Context>
Operator<Context>::Operator(Operator&& other) noexcept = default;

template <class Context>
Operator<Context>& Operator<Context>::operator=(Operator&& other) noexcept = default;

template <class Context>
WEFT_COLD Operator<Context>::~Operator() = default;

template <class Context>
void Operator<Context>::prepare(Infos inputs, Infos outputs) {
  planned_ = false;
  inputs_.assign(inputs.begin(), inputs.end());
  outputs_.assign(outputs.begin(), outputs.end());
  plan_recorded();
}

template <class Context>
void Operator<Context>::operator()(Inputs inputs, Outputs outputs) {
  if (!planned_ || !have_infos(inputs, inputs_) || !have_infos(outputs, outputs_)) {
    planned_ = false;
    record_infos(inputs, inputs_);
    record_infos(outputs, outputs_);
    plan_recorded();
  }
  const Span span(span_layer_of<Context>, SpanPhase::compute, operation_.name());
  const auto run = [this](Inputs safe_inputs, Outputs safe_outputs) {
    kernel_->aim({safe_inputs, safe_outputs, scratch_.data()});
    kernel_->run();
  };
  if constexpr (HostContext<Context>) {
    staging_.call(Validator(operation_).rules(), context_.allocator(), inputs, outputs, run);
  } else {
    call_on_device(context_, Validator(operation_).rules(), inputs, outputs, run);
  }
}

template <class Context>
void Operator<Context>::plan_recorded() {
  Validator(operation_).check_call({inputs_, weights_}, outputs_);
  Checker{operation_.name()}.type(inputs_.empty() ? outputs_[0] : inputs_[0], "the first tensor", type_);
  [[maybe_unused]] const std::size_t scratch_bytes = kernel_->plan(inputs_, outputs_);
  if constexpr (HostContext<Context>) scratch_.reserve(scratch_bytes, context_.allocator());
  planned_ = true;
}

}  // namespace weft::inline v1::detail
