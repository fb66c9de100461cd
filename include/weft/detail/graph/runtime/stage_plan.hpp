#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "weft/detail/graph/evaluate.hpp"
#include "weft/detail/graph/layer_rules.hpp"
#include "weft/detail/graph/runtime/turn.hpp"
#include "weft/detail/graph/schedule.hpp"
#include "weft/detail/graph/sequence_kernel.hpp"
#include "weft/detail/graph/shape_operator.hpp"

namespace weft::inline v1::detail {

/// A stage at one set of sizes: its shapes, its planned values, where its tensors lie, and a planned clone of
/// each kernel. One that is no longer wanted is planned again for other sizes, which reuses its kernels and
/// memory.
class StagePlan {
 public:
  StagePlan(const Schedule& schedule, const Stage& stage)
      : schedule_(schedule),
        stage_(stage),
        shapes_(example_shapes(stage)),
        resolved_(stage.steps.size()),
        values_(stage.tensors.size()),
        kernels_(stage.steps.size()),
        turns_(stage.steps.size()) {}

  const Stage& stage() const { return stage_; }
  const StageShapes& shapes() const { return shapes_; }
  const MemoryPlan& memory() const { return memory_; }
  std::size_t scratch_bytes() const { return scratch_bytes_; }
  /// Of the planned values.
  std::size_t value_bytes() const { return value_bytes_; }
  void* planned_value(int tensor) const { return values_[tensor].memory(); }
  /// Null for a step that has none, or that the plan skips.
  LayerKernel* kernel(std::size_t step) const {
    return memory_.skipped[step] ? nullptr : kernels_[step].get();
  }
  /// Of a step that has a kernel.
  const Turn& turn(std::size_t step) const { return turns_[step]; }
  std::span<const Turn* const> running_turns() const { return running_; }

  /// Null unless the step's kernel does the work of others too.
  const MergedSteps* merger_of(std::size_t step) const {
    const auto found = memory_.mergers.find(static_cast<int>(step));
    return found != memory_.mergers.end() ? &found->second : nullptr;
  }

  /// Works out every shape and every planned value from those in the slots.
  void infer(std::span<const Location> slots) {
    value_bytes_ = 0;
    for (const int tensor : stage_.arriving)
      shapes_.infos[tensor].shape = slots[stage_.tensors[tensor].slot].handle.info.shape;
    for (std::size_t position = 0; position < stage_.steps.size(); ++position) {
      const Step& step = stage_.steps[position];
      const Infos inputs = select(shapes_.infos, step.inputs, inputs_);
      blaming(*step.layer, inputs, [&] { infer_step(position, inputs, slots); });
    }
  }

  /// Comes after `infer`.
  void plan_kernels(MemoryPlan memory) {
    memory_ = std::move(memory);
    scratch_bytes_ = 0;
    running_.clear();
    if (relays_.size() < memory_.relays.size()) relays_.resize(memory_.relays.size());
    std::size_t next_relay = 0;
    std::size_t previous_scratch = 0;
    for (std::size_t position = 0; position < kernels_.size(); ++position) {
      const Step& step = stage_.steps[position];
      if (memory_.skipped[position] || step.kind == Step::Kind::control) continue;
      const Infos inputs = select(shapes_.infos, step.inputs, inputs_);
      const Infos outputs = select(shapes_.infos, step.outputs, outputs_);
      std::unique_ptr<LayerKernel>& kernel = kernels_[position];
      if (!step.kernel) {
        const MemorySpace& space = schedule_.spaces[stage_.tensors[step.outputs[0]].space];
        kernel =
            make_sized_kernel(signature(position, inputs, outputs), *step.backend, space, schedule_.options);
      } else if (!kernel) {
        kernel = step.kernel->clone();
      }
      kernel->set_output_pitch(memory_.output_pitches[position]);
      const MergedSteps* const merged = merger_of(position);
      kernel->merge(merged != nullptr ? &merged->merger : nullptr);
      const std::size_t scratch = kernel->plan(inputs, outputs);
      Turn& turn = turns_[position] = {kernel.get()};
      if (next_relay < memory_.relays.size() && std::cmp_equal(memory_.relays[next_relay].follower, position))
        start_relay(next_relay++, previous_scratch);
      scratch_bytes_ = std::max(scratch_bytes_, turn.scratch_offset + scratch);
      previous_scratch = scratch;
      running_.push_back(&turn);
    }
    require<ResourceError>(scratch_bytes_ <= limits().arena_bytes, "a layer needs ", scratch_bytes_,
                           " bytes of scratch, past the arena limit of ", limits().arena_bytes);
  }

 private:
  /// A step that follows another does not lead as well.
  void start_relay(std::size_t index, std::size_t leader_scratch) {
    const auto [leader, follower] = memory_.relays[index];
    Relay& relay = relays_[index];
    const Index elements = shapes_.infos[stage_.steps[leader].outputs[0]].shape.size();
    if (turns_[leader].relay != nullptr || !relay.connect(*kernels_[follower], elements)) return;
    turns_[leader] = {kernels_[leader].get(), &relay, true};
    turns_[follower] = {kernels_[follower].get(), &relay, false, round_up(leader_scratch, cache_line)};
  }

  void infer_step(std::size_t position, Infos inputs, std::span<const Location> slots) {
    const Step& step = stage_.steps[position];
    TensorInfo& first_output = shapes_.infos[step.outputs[0]];
    switch (step.kind) {
      case Step::Kind::transfer:
      case Step::Kind::output:
      case Step::Kind::snapshot: first_output.shape = inputs[0].shape; return;
      case Step::Kind::upload:
        first_output.shape = inputs[0].shape;
        return keep(step.outputs[0], elements(step.inputs[0], slots));
      case Step::Kind::assignment: return check_assignment(inputs[0], first_output);
      case Step::Kind::variable: first_output = infer_variable(*step.layer, inputs); return;
      case Step::Kind::control: return;
      default: infer_operation(position, inputs, slots);
    }
    if (step.kind == Step::Kind::arithmetic) compute(position, inputs, slots);
  }

  /// Types never change, so what compiling has checked of them is not checked again.
  void infer_operation(std::size_t position, Infos inputs, std::span<const Location> slots) {
    const Step& step = stage_.steps[position];
    const Layer& layer = *step.layer;
    Operands operands{inputs.first(layer.first_weight()), step.weights};
    const bool computes_weights = operands.inputs.size() < inputs.size();
    if (computes_weights) operands.weights = current_weights(step, inputs.subspan(operands.inputs.size()));
    shapes_.operations[position] = &*layer.operation;
    if (layer.is_sized()) {
      resolved_[position] = resolve(*layer.operation, {operands.inputs, elements(step.sizes, slots)});
      shapes_.operations[position] = &*resolved_[position];
    }
    const Validator validator(*shapes_.operations[position]);
    bool is_in_doubt = computes_weights || layer.is_sized() || layer.facts.is_guessed;
    if (is_in_doubt) {
      const DataType type = inputs.empty() ? layer.outputs[0].type : inputs[0].type;
      validator.check_setup(type, operands.weights);
    }
    for (const TensorInfo& input : operands.inputs)
      is_in_doubt = is_in_doubt || input.quantization.is_per_channel();
    for (int index = 0; const int tensor : step.outputs) {
      shapes_.infos[tensor].shape = validator.output_shape(operands, index++);
      is_in_doubt = is_in_doubt || shapes_.infos[tensor].quantization.is_per_channel();
    }
    if (is_in_doubt) validator.check_call(operands, select(shapes_.infos, step.outputs, outputs_));
  }

  Infos current_weights(const Step& step, Infos computed) {
    weights_ = step.weights;
    for (std::size_t next = 0; TensorInfo & weight : weights_) {
      if (weight.present()) weight = computed[next++];
    }
    return weights_;
  }

  void compute(std::size_t position, Infos inputs, std::span<const Location> slots) {
    const Step& step = stage_.steps[position];
    if (const auto* const shape = shapes_.operations[position]->get_if<ShapeParams>())
      return keep(step.outputs[0], shape->value);
    const LayerSignature layer = signature(position, inputs, select(shapes_.infos, step.outputs, outputs_));
    const std::vector<AnyTensor> results =
        evaluate(layer, elements(step.inputs, slots), {}, *step.layer->facts.arithmetic);
    for (std::size_t index = 0; index < results.size(); ++index) keep(step.outputs[index], results[index]);
  }

  LayerSignature signature(std::size_t position, Infos inputs, Infos outputs) const {
    return {.name = stage_.steps[position].layer->name,
            .operation = *shapes_.operations[position],
            .inputs = {inputs.begin(), inputs.end()},
            .outputs = {outputs.begin(), outputs.end()}};
  }

  /// Of a host tensor that is known when the stage is planned.
  AnyConstView elements(int tensor, std::span<const Location> slots) const {
    const ScheduledTensor& known = stage_.tensors[tensor];
    if (known.role == ScheduledTensor::Role::constant) return {known.memory.get(), known.info};
    if (known.role == ScheduledTensor::Role::planned) return {planned_value(tensor), shapes_.infos[tensor]};
    return slots[known.slot].handle.host_view();
  }

  std::span<const AnyConstView> elements(const std::vector<int>& tensors, std::span<const Location> slots) {
    views_.clear();
    for (const int tensor : tensors) views_.push_back(elements(tensor, slots));
    return views_;
  }

  void keep(int tensor, const AnyConstView& value) {
    const MemorySpace& space = schedule_.spaces[stage_.tensors[tensor].space];
    check_arena_limit(value_bytes_ += value.info().bytes());
    void* const memory = values_[tensor].reserve(space, value.info().bytes());
    transfer(Location::on_host(value.data(), value.info()), {space.device.get(), {value.info(), memory}});
  }

  const Schedule& schedule_;
  const Stage& stage_;
  StageShapes shapes_;
  /// By step, for sized operations.
  std::vector<std::optional<Operation>> resolved_;
  /// By tensor, for planned ones.
  std::vector<Storage> values_;
  std::size_t value_bytes_ = 0;
  MemoryPlan memory_;
  std::vector<std::unique_ptr<LayerKernel>> kernels_;
  std::vector<Turn> turns_;
  std::vector<const Turn*> running_;
  std::vector<Relay> relays_;
  std::size_t scratch_bytes_ = 0;
  // Room for one step's operands.
  std::vector<TensorInfo> inputs_;
  std::vector<TensorInfo> outputs_;
  std::vector<TensorInfo> weights_;
  std::vector<AnyConstView> views_;
};

}  // namespace weft::inline v1::detail
