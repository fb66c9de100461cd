#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "weft/detail/graph/runtime/frame.hpp"
#include "weft/ops/gather.hpp"
#include "weft/ops/gather_nd.hpp"
#include "weft/profile/layer_table.hpp"

namespace weft::inline v1::detail {

/// Layers have a row in a profile, and so do the copies that really happen.
inline bool has_row(const Stage& stage, const MemoryPlan& plan, std::size_t position) {
  return stage.steps[position].is_layer() || !plan.skipped[position];
}

/// A step's row, without its time and its kernel's variant.
inline LayerProfile describe_step(const Stage& stage, const StageShapes& shapes, const MemoryPlan& plan,
                                  std::size_t position) {
  const Step& step = stage.steps[position];
  const Layer& layer = *step.layer;
  LayerProfile row{.name = layer.name, .op = "Copy"};
  const auto list = [&](const std::vector<int>& tensors, const char* separator) {
    std::vector<TensorInfo> infos = select(shapes.infos, tensors);
    for (const TensorInfo& info : infos) {
      row.shapes += text(std::exchange(separator, ", "), info.shape);
      row.bytes += info.bytes();
    }
    return infos;
  };
  const std::vector<TensorInfo> inputs = list(step.inputs, "");
  const std::vector<TensorInfo> outputs = list(step.outputs, " -> ");
  if (step.is_layer()) {
    for (const TensorInfo& weight : step.weights) row.bytes += weight.bytes();
    // A gather reads of its table only what it writes.
    if (layer.get_if<GatherParams>() != nullptr || layer.get_if<GatherNdParams>() != nullptr)
      row.bytes = inputs[1].bytes() + 2 * outputs[0].bytes();
    row.op = layer.type_name();
    if (step.backend != nullptr) row.backend = step.backend->name();
    const Operands operands{Infos(inputs).first(layer.first_weight()), step.weights};
    const bool is_known = shapes.operations[position] != nullptr && operands.inputs.size() == inputs.size();
    if (is_known)
      row.macs = static_cast<std::uint64_t>(Validator(*shapes.operations[position]).macs(operands, outputs));
  }
  if (plan.skipped[position]) {
    row.variant = plan.is_merged[position] ? "in its neighbour" : "no copy";
    row.bytes = 0;
  }
  return row;
}

/// Times the steps of one run: on the host by its clock, and on a device by that device's timer.
class LayerTimes {
 public:
  explicit LayerTimes(const Schedule& schedule) : spaces_(schedule.spaces), timed_rows_(spaces_.size()) {
    for (const MemorySpace& space : spaces_)
      timers_.push_back(space.device ? space.device->make_timer() : nullptr);
  }

  /// Adds the row of a step that has one. `run` does its work.
  void time(const BoundPlan& plan, std::size_t position, FunctionRef<void()> run) {
    const Stage& stage = plan.stage();
    rows_.push_back(describe_step(stage, plan.shapes(), plan.memory(), position));
    if (plan.memory().skipped[position]) return;
    const Step& step = stage.steps[position];
    const int space = stage.tensors[step.outputs[0]].space;
    if (step.kind == Step::Kind::operation && timers_[space]) {
      timers_[space]->time(run);
      timed_rows_[space].push_back(rows_.size() - 1);
    } else {
      rows_.back().milliseconds =
          by_clock(step.inputs.empty() ? space : stage.tensors[step.inputs[0]].space, space, run);
    }
    if (plan.kernel(position) == nullptr) return;
    rows_.back().variant = plan.kernel(position)->variant();
    if (!plan.turn(position).was_relayed()) return;
    rows_.back().variant = "in the layer before";
    rows_.back().bytes = 0;
  }

  std::vector<LayerProfile> rows() && {
    for (std::size_t space = 0; space < timers_.size(); ++space) {
      if (!timers_[space]) continue;
      for (std::size_t index = 0; const double time : timers_[space]->milliseconds())
        rows_[timed_rows_[space][index++]].milliseconds = time;
    }
    return std::move(rows_);
  }

 private:
  double by_clock(int from, int to, FunctionRef<void()> run) const {
    if (from != to) finish(from);
    if (from != to) finish(to);
    const SpanClock::time_point start = SpanClock::now();
    run();
    if (!timers_[to]) finish(to);
    return std::chrono::duration<double, std::milli>(SpanClock::now() - start).count();
  }

  void finish(int space) const {
    if (const auto& device = spaces_[space].device) device->finish();
  }

  const std::vector<MemorySpace>& spaces_;
  std::vector<LayerProfile> rows_;
  /// By space.
  std::vector<std::unique_ptr<DeviceTimer>> timers_;
  std::vector<std::vector<std::size_t>> timed_rows_;
};

}  // namespace weft::inline v1::detail
