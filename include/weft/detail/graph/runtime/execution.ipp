#pragma once

#include "weft/detail/graph/runtime/executor.hpp"
#include "weft/graph/execution.hpp"

namespace weft::inline v1 {

WEFT_BODY Execution::Execution(const Network& network) : executor_(new detail::Executor(network)) {
  executor_->prepare_examples();
}
WEFT_BODY Execution::Execution(Execution&& other) noexcept = default;
WEFT_BODY Execution& Execution::operator=(Execution&& other) noexcept = default;
WEFT_BODY Execution::~Execution() = default;

WEFT_BODY void Execution::bind_input(const PortKey& key, const AnyConstView& view) {
  executor_->bind_input(key, view);
}

WEFT_BODY void Execution::bind_device_input(const PortKey& input, const DeviceBinding& tensor) {
  executor_->bind_input(input, tensor);
}

WEFT_BODY AnyView Execution::any_input(const PortKey& key) { return executor_->input(key); }

WEFT_BODY void Execution::resize_input(const PortKey& input, const Shape& shape) {
  executor_->resize_input(input, shape);
}

WEFT_BODY void Execution::bind_output(const PortKey& output, const AnyView& view) {
  executor_->bind_output(output, view);
}

WEFT_BODY void Execution::bind_device_output(const PortKey& output, const DeviceBinding& tensor) {
  executor_->bind_output(output, tensor);
}

WEFT_BODY void Execution::prepare() { executor_->prepare(); }

WEFT_BODY void Execution::run() { executor_->run(); }

WEFT_BODY std::vector<LayerProfile> Execution::profile() { return executor_->profile(); }

WEFT_BODY AnyConstView Execution::any_output(const PortKey& key) const { return executor_->output(key); }

WEFT_BODY const std::vector<Port>& Execution::inputs() const { return executor_->inputs(); }

WEFT_BODY const std::vector<Port>& Execution::outputs() { return executor_->outputs(); }

WEFT_BODY void Execution::reset_state() { executor_->reset_state(); }

WEFT_BODY AnyTensor Execution::state(const PortKey& variable) { return executor_->state(variable); }

WEFT_BODY void Execution::set_state(const PortKey& variable, const AnyConstView& value) {
  executor_->set_state(variable, value);
}

WEFT_BODY void Execution::set_debug_callback(DebugCallback callback) {
  executor_->set_debug_callback(std::move(callback));
}

WEFT_BODY std::size_t Execution::arena_bytes() const { return executor_->arena_bytes(); }

WEFT_BODY std::size_t Execution::scratch_bytes() const { return executor_->scratch_bytes(); }

}  // namespace weft::inline v1
