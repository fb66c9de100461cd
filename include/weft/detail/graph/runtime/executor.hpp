#pragma once

#include <algorithm>
#include <vector>

#include "weft/detail/graph/layer_kernels.hpp"
#include "weft/detail/graph/runtime/binding.hpp"
#include "weft/detail/graph/runtime/layer_times.hpp"
#include "weft/detail/graph/runtime/location_index.hpp"
#include "weft/detail/graph/runtime/variable.hpp"
#include "weft/graph/network.hpp"

namespace weft::inline v1::detail {

/// The body of an `Execution`, which documents the public members.
class Executor {
 public:
  explicit Executor(const Network& network) : Executor(network.schedule_) {}

  explicit Executor(const std::shared_ptr<const Schedule>& schedule)
      : frame_(schedule),
        input_ports_(schedule->input_ports.ports()),
        output_ports_(schedule->output_ports.ports()),
        inputs_(schedule->inputs.begin(), schedule->inputs.end()),
        outputs_(schedule->outputs.begin(), schedule->outputs.end()),
        variables_(schedule->variables.begin(), schedule->variables.end()) {}

  /// Plans for the shapes that the network was compiled with, if it can take them.
  void prepare_examples() {
    const std::vector<Step>& steps = schedule().stages[0].steps;
    if (std::none_of(steps.begin(), steps.end(), [](const Step& step) { return step.layer->facts.is_free; }))
      prepare();
  }

  void bind_input(const PortKey& key, const AnyConstView& view) {
    const std::size_t position = schedule().input_ports.find(key);
    const bool fed_back = is_result(view.data());
    bind(inputs_[position], input_ports_[position], view);
    resize(position, view.shape());
    if (fed_back) copy_view(view, input(position));
  }

  void bind_input(const PortKey& input, const DeviceBinding& tensor) {
    const std::size_t position = schedule().input_ports.find(input);
    bind(inputs_[position], input_ports_[position], tensor, schedule().inputs[position]);
    resize(position, tensor.handle.info.shape);
  }

  AnyView input(const PortKey& key) {
    const std::size_t position = schedule().input_ports.find(key);
    if (inputs_[position].bind_buffer(frame_, input_ports_[position].info)) attached_ = false;
    return {inputs_[position].outside().handle.memory, input_ports_[position].info};
  }

  void resize_input(const PortKey& input, const Shape& shape) {
    const std::size_t position = schedule().input_ports.find(input);
    if (resize(position, within_limits(shape))) inputs_[position].unbind();
  }

  void bind_output(const PortKey& output, const AnyView& view) {
    const std::size_t position = schedule().output_ports.find(output);
    if (view.info().present()) {
      bind(outputs_[position], output_ports_[position], view);
    } else {
      outputs_[position].unbind();
      attached_ = false;
    }
    has_results_ = false;
  }

  void bind_output(const PortKey& output, const DeviceBinding& tensor) {
    const std::size_t position = schedule().output_ports.find(output);
    bind(outputs_[position], output_ports_[position], tensor, schedule().outputs[position]);
    has_results_ = false;
  }

  void prepare() {
    if (planned_) return;
    has_results_ = false;
    enter(0);
    planned_ = true;
  }

  void run() { run(nullptr); }

  /// Runs a subgraph, as part of another execution.
  void run_nested(NestedUsage& usage) {
    frame_.count_against(usage);
    has_results_ = false;
    take_inputs();
    for (std::size_t stage = 0; stage < schedule().stages.size(); ++stage) {
      ready(stage);
      frame_.run(stage, usage);
    }
    give_outputs();
  }

  std::vector<LayerProfile> profile() {
    LayerTimes times(schedule());
    run(&times);
    return std::move(times).rows();
  }

  AnyConstView output(const PortKey& key) const {
    const std::size_t position = schedule().output_ports.find(key);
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
    return variables_[schedule().variable_ports.find(variable)].read(frame_);
  }

  void set_state(const PortKey& variable, const AnyConstView& value) {
    prepare();
    const std::size_t position = schedule().variable_ports.find(variable);
    const Port port{schedule().variable_ports.ports()[position].name,
                    frame_.location(schedule().variables[position]).handle.info};
    check_shape(port, accepted(port, value.info(), value.data()));
    variables_[position].write(frame_, AnyTensor(value));
  }

  void set_debug_callback(DebugCallback callback) {
    if (schedule().may_merge() && !callback != !debug_) planned_ = attached_ = false;
    frame_.allow_merging(!callback);
    debug_ = std::move(callback);
  }

  std::size_t arena_bytes() const { return frame_.arena_bytes(); }
  std::size_t scratch_bytes() const { return frame_.scratch_bytes(); }

 private:
  const Schedule& schedule() const { return frame_.schedule(); }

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

  void bind(Binding& binding, const Port& port, const DeviceBinding& given, int slot) {
    const auto& [info, memory, offset] = given.handle;
    const TensorHandle handle{accepted(port, info, memory), memory, offset};
    const Device* const home = schedule().space_of(slot).device.get();
    for (const MemorySpace& space : schedule().spaces) {
      const Device* const device = space.device.get();
      if (device == nullptr || (home != nullptr && device != home) || !device->can_use(given.api, memory))
        continue;
      if (binding.bind({device, handle})) attached_ = false;
      return;
    }
    fail("the tensor for \"", port.name, "\" is in other ", given.api, " memory than the network's");
  }

  bool is_result(const void* data) const {
    const std::optional<std::size_t> output =
        output_buffers_.find(Location::on_host(data, {DataType::uint8}));
    return frame_.host_arena().holds(data) || (output && outputs_[*output].buffers(data));
  }

  /// Returns whether the shape is new.
  bool resize(std::size_t input, const Shape& shape) {
    if (input_ports_[input].info.shape == shape) return false;
    input_ports_[input].info.shape = shape;
    frame_.reshape(schedule().inputs[input], shape);
    planned_ = attached_ = false;
    return true;
  }

  bool is_last(std::size_t stage) const { return stage + 1 == schedule().stages.size(); }

  /// Gives a stage its plan, and the variables and outputs the shapes that follow from it.
  void enter(std::size_t stage) {
    frame_.enter(stage, [&] {
      if (stage == 0 && schedule().acceptance)
        schedule().acceptance->check(input_ports_, schedule().input_ports.ports());
    });
    for (std::size_t position = 0; position < variables_.size(); ++position) {
      if (stage == 0) frame_.charge(frame_.location(schedule().variables[position]).handle.info.bytes());
      variables_[position].attach(frame_);
    }
    for (std::size_t position = 0; is_last(stage) && position < outputs_.size(); ++position)
      output_ports_[position].info.shape = frame_.location(schedule().outputs[position]).handle.info.shape;
  }

  void attach_inputs() {
    bound_outputs_.clear();
    for (std::size_t position = 0; position < outputs_.size(); ++position) {
      if (outputs_[position].is_bound()) bound_outputs_.add(outputs_[position].outside(), position);
    }
    bound_outputs_.sort();
    for (std::size_t position = 0; position < inputs_.size(); ++position) {
      Binding& input = inputs_[position];
      require(input.is_bound(), "the input \"", input_ports_[position].name, "\" is not bound");
      input.attach_input(frame_, bound_outputs_.find(input.outside()).has_value());
    }
  }

  void attach_outputs() {
    output_buffers_.clear();
    for (std::size_t position = 0; position < outputs_.size(); ++position) {
      Binding& output = outputs_[position];
      if (output.is_bound()) check_shape(output_ports_[position], output.outside().handle.info);
      output.attach_output(frame_);
      output_buffers_.add(output.whole_buffer(), position);
    }
    output_buffers_.sort();
  }

  /// Once a graph of one stage is attached, its kernels point at the bound tensors until those or their
  /// shapes change.
  void take_inputs() {
    if (!attached_) {
      prepare();
      if (is_last(0)) attach_outputs();
      attach_inputs();
      if (is_last(0)) frame_.bind(0);
      attached_ = true;
    }
    for (const Binding& input : inputs_) input.before_run(frame_);
  }

  /// With several stages, each finds its plan as it is reached.
  void ready(std::size_t stage) {
    if (is_last(0)) return;
    enter(stage);
    if (is_last(stage)) attach_outputs();
    frame_.bind(stage);
  }

  void give_outputs() {
    for (const MemorySpace& space : schedule().spaces) {
      if (!space.device) continue;
      downloads_.clear();
      for (const Binding& output : outputs_) output.list_download(frame_, *space.device, downloads_);
      download_together(*space.device, downloads_);
    }
    for (const Binding& output : outputs_) output.after_run(frame_);
    has_results_ = true;
  }

  void run(LayerTimes* times) {
    const Span span(SpanLayer::runtime, SpanPhase::execution, "run");
    has_results_ = false;
    {
      const Span io(SpanLayer::runtime, SpanPhase::io, "inputs");
      take_inputs();
    }
    const bool is_observed = times != nullptr || debug_ || is_recording();
    usage_.start_run();
    for (std::size_t stage = 0; stage < schedule().stages.size(); ++stage) {
      ready(stage);
      if (!is_observed) frame_.run(stage, usage_);
      for (std::size_t step = 0; is_observed && step < schedule().stages[stage].steps.size(); ++step)
        run_observed(frame_.plan(stage), step, times);
    }
    const Span results(SpanLayer::runtime, SpanPhase::results, "outputs");
    give_outputs();
  }

  void run_observed(const BoundPlan& plan, std::size_t position, LayerTimes* times) {
    if (!has_row(plan.stage(), plan.memory(), position)) return;
    const Step& step = plan.stage().steps[position];
    const auto run_step = [&] {
      if (plan.memory().skipped[position]) return;
      const bool computes = step.kind == Step::Kind::operation || step.kind == Step::Kind::control;
      const Span span(step.kind == Step::Kind::operation ? span_layer(*step.backend) : SpanLayer::runtime,
                      computes ? SpanPhase::compute : SpanPhase::io,
                      computes ? step.layer->type_name() : "copy");
      if (step.kind == Step::Kind::control) return frame_.run_control(plan, step, usage_);
      // A relay would change a layer's results before the callback sees them.
      debug_ ? plan.kernel(position)->run() : plan.turn(position).run();
    };
    times != nullptr ? times->time(plan, position, run_step) : run_step();
    for (int slot = 0; debug_ && step.is_layer() && slot < std::ssize(step.outputs); ++slot)
      debug_(*step.layer, slot, to_host(frame_.result(plan, step, step.outputs[slot])));
  }

  Frame frame_;
  std::vector<Port> input_ports_;
  std::vector<Port> output_ports_;
  std::vector<Binding> inputs_;
  std::vector<Binding> outputs_;
  std::vector<Variable> variables_;
  LocationIndex bound_outputs_;
  LocationIndex output_buffers_;
  std::vector<Download> downloads_;
  NestedUsage usage_;
  DebugCallback debug_;
  /// Whether the first stage has a plan for the inputs' shapes.
  bool planned_ = false;
  /// Whether the frame knows where the bound tensors are.
  bool attached_ = false;
  bool has_results_ = false;
};

}  // namespace weft::inline v1::detail
