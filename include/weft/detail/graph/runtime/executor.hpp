#pragma once

#include <algorithm>
#include <vector>

#include "weft/detail/graph/layer_kernels.hpp"
#include "weft/detail/graph/runtime/binding.hpp"
#include "weft/detail/graph/runtime/layer_times.hpp"
#include "weft/detail/graph/runtime/variable.hpp"
#include "weft/graph/execution.hpp"

namespace weft::inline v1::detail {

/// The body of an `Execution`, which documents the public members.
class Executor {
 public:
  explicit Executor(const Network& network)
      : frame_(network.schedule_),
        input_ports_(network.inputs()),
        output_ports_(network.outputs()),
        variable_ports_(network.variables()),
        inputs_(network.schedule_->inputs.begin(), network.schedule_->inputs.end()),
        outputs_(network.schedule_->outputs.begin(), network.schedule_->outputs.end()),
        variables_(network.schedule_->variables.begin(), network.schedule_->variables.end()) {
    adopt(network.plan_);
  }

  void bind_input(const PortKey& key, const AnyConstView& view) {
    const std::size_t position = key.find(input_ports_, "input");
    const bool fed_back = is_result(view.data());
    bind(inputs_[position], input_ports_[position], view);
    resize(position, view.shape());
    if (fed_back) copy_view(view, input(position));
  }

  void bind_input(const PortKey& input, const DeviceBinding& tensor) {
    const std::size_t position = input.find(input_ports_, "input");
    bind(inputs_[position], input_ports_[position], tensor, frame_.schedule().inputs[position]);
    resize(position, tensor.handle.info.shape);
  }

  AnyView input(const PortKey& key) {
    const std::size_t position = key.find(input_ports_, "input");
    if (inputs_[position].bind_buffer(frame_, input_ports_[position].info)) attached_ = false;
    return {inputs_[position].outside().handle.memory, input_ports_[position].info};
  }

  void resize_input(const PortKey& input, const Shape& shape) {
    const std::size_t position = input.find(input_ports_, "input");
    if (resize(position, within_limits(shape))) inputs_[position].unbind();
  }

  void bind_output(const PortKey& output, const AnyView& view) {
    const std::size_t position = output.find(output_ports_, "output");
    if (view.info().present()) {
      bind(outputs_[position], output_ports_[position], view);
    } else {
      outputs_[position].unbind();
      attached_ = false;
    }
    has_results_ = false;
  }

  void bind_output(const PortKey& output, const DeviceBinding& tensor) {
    const std::size_t position = output.find(output_ports_, "output");
    bind(outputs_[position], output_ports_[position], tensor, frame_.schedule().outputs[position]);
    has_results_ = false;
  }

  void prepare() {
    if (planned_) return;
    const Span span(SpanLayer::runtime, SpanPhase::compilation, "resize");
    Graph graph = frame_.schedule().graph;
    for (std::size_t input = 0; input < inputs_.size(); ++input)
      graph.resize_input(input, input_ports_[input].info.shape);
    graph.validate();
    adopt(std::make_shared<const MemoryPlan>(plan_memory(frame_.schedule(), graph)));
  }

  void run() { run(nullptr); }

  std::vector<LayerProfile> profile() {
    LayerTimes times(frame_);
    run(&times);
    return times.rows();
  }

  AnyConstView output(const PortKey& key) const {
    const std::size_t position = key.find(output_ports_, "output");
    const std::string& name = output_ports_[position].name;
    const Location& result = outputs_[position].outside();
    require(has_results_, "the output \"", name, "\" has no value yet, expected a run first");
    require(result.device == nullptr, "the output \"", name, "\" is bound to a device, expected the host");
    return result.handle.host_view();
  }

  const std::vector<Port>& inputs() const { return input_ports_; }

  const std::vector<Port>& outputs() {
    prepare();
    return output_ports_;
  }

  void reset_state() {
    prepare();
    for (Variable& variable : variables_) variable.reset(frame_);
  }

  AnyTensor state(const PortKey& variable) {
    prepare();
    return variables_[variable.find(variable_ports_, "variable")].read(frame_);
  }

  void set_state(const PortKey& variable, const AnyConstView& value) {
    prepare();
    const std::size_t position = variable.find(variable_ports_, "variable");
    check_shape(variable_ports_[position], accepted(variable_ports_[position], value.info(), value.data()));
    variables_[position].write(frame_, AnyTensor(value));
  }

  void set_debug_callback(DebugCallback callback) { debug_ = std::move(callback); }

  std::size_t arena_bytes() const { return frame_.plan().arena_bytes(); }
  std::size_t scratch_bytes() const { return frame_.scratch_bytes(); }

 private:
  /// Checks a user's tensor, and gives it the port's quantisation.
  static TensorInfo accepted(const Port& port, const TensorInfo& given, const void* memory) {
    const TensorInfo& expected = port.info;
    require(given.type == expected.type, "the tensor for \"", port.name, "\" has the type ", given.type,
            ", expected ", expected.type);
    require(!given.quantization.is_quantized() || given.quantization == expected.quantization,
            "the tensor for \"", port.name, "\" has ", given.quantization, ", expected ",
            expected.quantization);
    require(memory != nullptr || given.bytes() == 0, "the tensor for \"", port.name,
            "\" has a null pointer, expected memory");
    return {expected.type, given.shape, expected.quantization};
  }

  static void check_shape(const Port& port, const TensorInfo& given) {
    require(given.shape == port.info.shape, "the tensor for \"", port.name, "\" has the shape ", given.shape,
            ", expected ", port.info.shape);
  }

  void bind(Binding& binding, const Port& port, const AnyConstView& view) {
    TensorInfo info = accepted(port, view.info(), view.data());
    if (!view.is_dense()) binding.bind_strided(frame_, view, info);
    if (!view.is_dense() || binding.bind(Location::on_host(view.data(), std::move(info)))) attached_ = false;
  }

  void bind(Binding& binding, const Port& port, const DeviceBinding& given, int tensor) {
    const auto& [info, memory, offset] = given.handle;
    const TensorHandle handle{accepted(port, info, memory), memory, offset};
    const Device* const home = frame_.schedule().space_of(tensor).device.get();
    for (const MemorySpace& space : frame_.schedule().spaces) {
      const Device* const device = space.device.get();
      if (device == nullptr || (home != nullptr && device != home) || !device->can_use(given.api, memory))
        continue;
      if (binding.bind({device, handle})) attached_ = false;
      return;
    }
    fail("the tensor for \"", port.name, "\" is in other ", given.api, " memory than the network's");
  }

  bool is_result(const void* data) const {
    return frame_.host_arena().holds(data) ||
           std::any_of(outputs_.begin(), outputs_.end(),
                       [&](const Binding& output) { return output.buffers(data); });
  }

  /// Returns whether the shape is new.
  bool resize(std::size_t input, const Shape& shape) {
    if (input_ports_[input].info.shape == shape) return false;
    input_ports_[input].info.shape = shape;
    planned_ = attached_ = false;
    return true;
  }

  void adopt(std::shared_ptr<const MemoryPlan> plan) {
    const Span span(SpanLayer::runtime, SpanPhase::compilation, "plan");
    has_results_ = false;
    frame_.adopt(std::move(plan));
    for (Variable& variable : variables_) variable.attach(frame_);
    const auto describe = [this](std::vector<Port>& ports, const std::vector<int>& tensors) {
      for (std::size_t port = 0; port < ports.size(); ++port)
        ports[port].info = frame_.plan().infos[tensors[port]];
    };
    describe(output_ports_, frame_.schedule().outputs);
    describe(variable_ports_, frame_.schedule().variables);
    planned_ = true;
  }

  /// Points the kernels at the bound tensors.
  void attach() {
    prepare();
    for (std::size_t position = 0; position < outputs_.size(); ++position) {
      Binding& output = outputs_[position];
      if (output.is_bound()) check_shape(output_ports_[position], output.outside().handle.info);
      output.attach_output(frame_);
    }
    for (std::size_t position = 0; position < inputs_.size(); ++position) {
      Binding& input = inputs_[position];
      require(input.is_bound(), "the input \"", input_ports_[position].name, "\" is not bound");
      const auto overlaps = [&](const Binding& output) { return input.outside().overlaps(output.outside()); };
      input.attach_input(frame_, std::any_of(outputs_.begin(), outputs_.end(), overlaps));
    }
    frame_.bind();
    attached_ = true;
  }

  void run(LayerTimes* times) {
    const Span span(SpanLayer::runtime, SpanPhase::execution, "run");
    has_results_ = false;
    {
      const Span io(SpanLayer::runtime, SpanPhase::io, "inputs");
      if (!attached_) attach();
      for (const Binding& input : inputs_) input.before_run(frame_);
    }
    if (times != nullptr || debug_ || is_recording()) {
      for (std::size_t step = 0; step < frame_.schedule().steps.size(); ++step) run_observed(step, times);
    } else {
      frame_.run();
    }
    const Span results(SpanLayer::runtime, SpanPhase::results, "outputs");
    for (const Binding& output : outputs_) output.after_run(frame_);
    has_results_ = true;
  }

  void run_observed(std::size_t position, LayerTimes* times) {
    const Schedule& schedule = frame_.schedule();
    const Step& step = schedule.steps[position];
    const Layer& layer = schedule.graph.layer(step.layer);
    if (LayerKernel* const kernel = frame_.kernel(position)) {
      const bool computes = step.kind == Step::Kind::operation;
      const Span span(
          computes ? span_layer(*schedule.backends[schedule.backend_of[step.layer]]) : SpanLayer::runtime,
          computes ? SpanPhase::compute : SpanPhase::io, computes ? layer.type_name() : "copy");
      times != nullptr ? times->run(position, *kernel) : kernel->run();
    }
    for (int slot = 0; debug_ && step.is_layer() && slot < std::ssize(step.outputs); ++slot) {
      debug_(layer, slot, to_host(frame_.location(step.outputs[slot])));
    }
  }

  Frame frame_;
  std::vector<Port> input_ports_;
  std::vector<Port> output_ports_;
  std::vector<Port> variable_ports_;
  std::vector<Binding> inputs_;
  std::vector<Binding> outputs_;
  std::vector<Variable> variables_;
  DebugCallback debug_;
  /// Whether the frame's plan is for the inputs' shapes.
  bool planned_ = false;
  /// Whether the kernels point at the bound tensors.
  bool attached_ = false;
  bool has_results_ = false;
};

}  // namespace weft::inline v1::detail
