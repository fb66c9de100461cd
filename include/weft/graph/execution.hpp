#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <future>
#include <memory>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "weft/graph/network.hpp"
#include "weft/graph/runtime/binding.hpp"
#include "weft/graph/runtime/packing.hpp"
#include "weft/graph/runtime/variable.hpp"

namespace weft::inline v1 {

/// Receives each output of each layer of the optimised graph, in host memory that lasts for the call.
using DebugCallback = std::function<void(const Layer& layer, int slot, const AnyConstView& value)>;

/// One user of a network: its arena, its variables and the tensors bound to it. Each thread needs its own.
///
/// Bound tensors are not owned, and must last through each run. Kernels use them where they are, unless they
/// are strided or in another memory than the kernel's. A call that fails leaves the execution usable.
class Execution {
 public:
  explicit Execution(const Network& network)
      : frame_(network.program_),
        input_ports_(network.inputs()),
        output_ports_(network.outputs()),
        variable_ports_(network.variables()),
        inputs_(network.program_->inputs.begin(), network.program_->inputs.end()),
        outputs_(network.program_->outputs.begin(), network.program_->outputs.end()),
        variables_(network.program_->variables.begin(), network.program_->variables.end()) {
    adopt(network.plan_);
  }

  /// The view has the input's type, and its quantisation or none. A new shape resizes the input. A view that
  /// `output` returned is copied at once, since the next run ends its life.
  void bind_input(const PortKey& key, const AnyConstView& view) {
    const std::size_t position = key.find(input_ports_, "input");
    const bool fed_back = is_result(view.data());
    bind(inputs_[position], input_ports_[position], view);
    resize(position, view.shape());
    if (fed_back) detail::copy_view(view, input(position));
  }

  void bind_input(const PortKey& input, const DeviceBindable auto& on_device) {
    const DeviceBinding tensor = device_binding(on_device);
    const std::size_t position = input.find(input_ports_, "input");
    bind(inputs_[position], input_ports_[position], tensor, frame_.program().inputs[position]);
    resize(position, tensor.handle.info.shape);
  }

  /// A temporary would be gone before the run.
  template <class T>
  void bind_input(const PortKey&, Tensor<T>&&) = delete;

  /// Binds an input to host memory of the execution's own, and returns that for you to fill.
  template <class T = void>
  TensorView<T> input(const PortKey& key) {
    const std::size_t position = key.find(input_ports_, "input");
    if (inputs_[position].bind_buffer(frame_, input_ports_[position].info)) attached_ = false;
    return {static_cast<T*>(inputs_[position].outside().handle.memory), input_ports_[position].info};
  }

  /// A new shape unbinds the input. The network is planned again when next needed, with the weights as they
  /// are.
  void resize_input(const PortKey& input, const Shape& shape) {
    const std::size_t position = input.find(input_ports_, "input");
    if (resize(position, detail::within_limits(shape))) inputs_[position].unbind();
  }

  /// Has runs write an output into your tensor. `AnyView{}` undoes that.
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

  /// A run enqueues the work on such an output, and does not wait for it.
  void bind_output(const PortKey& output, const DeviceBindable auto& on_device) {
    const std::size_t position = output.find(output_ports_, "output");
    bind(outputs_[position], output_ports_[position], device_binding(on_device),
         frame_.program().outputs[position]);
    has_results_ = false;
  }

  /// Plans for the inputs' shapes now, if they have changed, and not in the next run.
  void prepare() {
    if (planned_) return;
    const Span span(SpanLayer::runtime, SpanPhase::compilation, "resize");
    Graph graph = frame_.program().graph;
    for (std::size_t input = 0; input < inputs_.size(); ++input)
      graph.resize_input(input, input_ports_[input].info.shape);
    graph.validate();
    adopt(std::make_shared<const detail::MemoryPlan>(detail::plan_memory(frame_.program(), graph)));
  }

  void run() { run(nullptr); }

  /// Runs on a new thread. Leave the execution and its tensors alone until the future is ready.
  [[nodiscard]] std::future<void> run_async() {
    return std::async(std::launch::async, [this] { run(); });
  }

  /// Runs once, and returns the time of each layer.
  std::vector<LayerProfile> profile() {
    detail::LayerTimes times(frame_);
    run(&times);
    return times.rows();
  }

  /// An output of the last run, valid until the next run or plan.
  template <class T = void>
  TensorView<const T> output(const PortKey& key) const {
    const std::size_t position = key.find(output_ports_, "output");
    const std::string& name = output_ports_[position].name;
    const detail::Location& result = outputs_[position].outside();
    detail::require(has_results_, "the output \"", name, "\" has no value yet, expected a run first");
    detail::require(result.device == nullptr, "the output \"", name,
                    "\" is bound to a device, expected the host");
    return {static_cast<const T*>(static_cast<const void*>(result.handle.host_data())), result.handle.info};
  }

  /// The inputs with their current shapes.
  const std::vector<Port>& inputs() const { return input_ports_; }

  /// The outputs, as the inputs' current shapes make them.
  const std::vector<Port>& outputs() {
    prepare();
    return output_ports_;
  }

  /// Sets every variable to real zeros. A variable is also reset when its batch changes.
  void reset_state() {
    prepare();
    for (detail::Variable& variable : variables_) variable.reset(frame_);
  }

  /// A copy of a variable.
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

  /// An empty function turns it off.
  void set_debug_callback(DebugCallback callback) { debug_ = std::move(callback); }

  /// Of the current plan, in all memories.
  std::size_t arena_bytes() const { return frame_.plan().arena_bytes(); }
  /// The host memory that the layers share for their own work.
  std::size_t scratch_bytes() const { return frame_.scratch_bytes(); }

 private:
  /// Checks a user's tensor, and gives it the port's quantisation.
  static TensorInfo accepted(const Port& port, const TensorInfo& given, const void* memory) {
    const TensorInfo& expected = port.info;
    detail::require(given.type == expected.type, "the tensor for \"", port.name, "\" has the type ",
                    given.type, ", expected ", expected.type);
    detail::require(!given.quantization.is_quantized() || given.quantization == expected.quantization,
                    "the tensor for \"", port.name, "\" has ", given.quantization, ", expected ",
                    expected.quantization);
    detail::require(memory != nullptr || given.bytes() == 0, "the tensor for \"", port.name,
                    "\" has a null pointer, expected memory");
    return {expected.type, given.shape, expected.quantization};
  }

  static void check_shape(const Port& port, const TensorInfo& given) {
    detail::require(given.shape == port.info.shape, "the tensor for \"", port.name, "\" has the shape ",
                    given.shape, ", expected ", port.info.shape);
  }

  void bind(detail::Binding& binding, const Port& port, const AnyConstView& view) {
    TensorInfo info = accepted(port, view.info(), view.data());
    if (!view.is_dense()) binding.bind_strided(frame_, view, info);
    if (!view.is_dense() || binding.bind(detail::Location::on_host(view.data(), std::move(info))))
      attached_ = false;
  }

  void bind(detail::Binding& binding, const Port& port, const DeviceBinding& given, int tensor) {
    const auto& [info, memory, offset] = given.handle;
    const TensorHandle handle{accepted(port, info, memory), memory, offset};
    const Device* const home = frame_.program().space_of(tensor).device.get();
    for (const detail::MemorySpace& space : frame_.program().spaces) {
      const Device* const device = space.device.get();
      if (device == nullptr || (home != nullptr && device != home) || !device->can_use(given.api, memory))
        continue;
      if (binding.bind({device, handle})) attached_ = false;
      return;
    }
    detail::fail("the tensor for \"", port.name, "\" is in other ", given.api, " memory than the network's");
  }

  bool is_result(const void* data) const {
    return frame_.host_arena().holds(data) ||
           std::any_of(outputs_.begin(), outputs_.end(),
                       [&](const detail::Binding& output) { return output.buffers(data); });
  }

  /// Returns whether the shape is new.
  bool resize(std::size_t input, const Shape& shape) {
    if (input_ports_[input].info.shape == shape) return false;
    input_ports_[input].info.shape = shape;
    planned_ = attached_ = false;
    return true;
  }

  void adopt(std::shared_ptr<const detail::MemoryPlan> plan) {
    const Span span(SpanLayer::runtime, SpanPhase::compilation, "plan");
    has_results_ = false;
    frame_.adopt(std::move(plan));
    for (detail::Variable& variable : variables_) variable.attach(frame_);
    const auto describe = [this](std::vector<Port>& ports, const std::vector<int>& tensors) {
      for (std::size_t port = 0; port < ports.size(); ++port)
        ports[port].info = frame_.plan().infos[tensors[port]];
    };
    describe(output_ports_, frame_.program().outputs);
    describe(variable_ports_, frame_.program().variables);
    planned_ = true;
  }

  /// Points the kernels at the bound tensors.
  void attach() {
    prepare();
    for (std::size_t position = 0; position < outputs_.size(); ++position) {
      detail::Binding& output = outputs_[position];
      if (output.is_bound()) check_shape(output_ports_[position], output.outside().handle.info);
      output.attach_output(frame_);
    }
    for (std::size_t position = 0; position < inputs_.size(); ++position) {
      detail::Binding& input = inputs_[position];
      detail::require(input.is_bound(), "the input \"", input_ports_[position].name, "\" is not bound");
      const auto overlaps = [&](const detail::Binding& output) {
        return input.outside().overlaps(output.outside());
      };
      input.attach_input(frame_, std::any_of(outputs_.begin(), outputs_.end(), overlaps));
    }
    frame_.bind();
    attached_ = true;
  }

  void run(detail::LayerTimes* times) {
    const Span span(SpanLayer::runtime, SpanPhase::execution, "run");
    has_results_ = false;
    {
      const Span io(SpanLayer::runtime, SpanPhase::io, "inputs");
      if (!attached_) attach();
      for (const detail::Binding& input : inputs_) input.before_run(frame_);
    }
    if (times != nullptr || debug_ || is_recording()) {
      for (std::size_t step = 0; step < frame_.program().steps.size(); ++step) run_observed(step, times);
    } else {
      frame_.run();
    }
    const Span results(SpanLayer::runtime, SpanPhase::results, "outputs");
    for (const detail::Binding& output : outputs_) output.after_run(frame_);
    has_results_ = true;
  }

  void run_observed(std::size_t position, detail::LayerTimes* times) {
    const detail::Program& program = frame_.program();
    const detail::Step& step = program.steps[position];
    const Layer& layer = program.graph.layer(step.layer);
    if (LayerKernel* const kernel = frame_.kernel(position)) {
      const bool computes = step.kind == detail::Step::Kind::operation;
      const Span span(computes ? detail::span_layer(*program.backends[program.backend_of[step.layer]])
                               : SpanLayer::runtime,
                      computes ? SpanPhase::compute : SpanPhase::io, computes ? layer.type_name() : "copy");
      times != nullptr ? times->run(position, *kernel) : kernel->run();
    }
    for (int slot = 0; debug_ && step.is_layer() && slot < std::ssize(step.outputs); ++slot) {
      debug_(layer, slot, detail::to_host(frame_.location(step.outputs[slot])));
    }
  }

  detail::Frame frame_;
  std::vector<Port> input_ports_;
  std::vector<Port> output_ports_;
  std::vector<Port> variable_ports_;
  std::vector<detail::Binding> inputs_;
  std::vector<detail::Binding> outputs_;
  std::vector<detail::Variable> variables_;
  DebugCallback debug_;
  /// Whether the frame's plan is for the inputs' shapes.
  bool planned_ = false;
  /// Whether the kernels point at the bound tensors.
  bool attached_ = false;
  bool has_results_ = false;
};

}  // namespace weft::inline v1
