#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "weft/detail/graph/runtime/frame.hpp"
#include "weft/profile/layer_table.hpp"

namespace weft::inline v1::detail {

/// Layers have a row in a profile, and so do the copies that really happen.
inline bool has_row(const Schedule& schedule, const MemoryPlan& plan, std::size_t position) {
  return schedule.steps[position].is_layer() || !plan.skipped[position];
}

/// A step's row, without its time and its kernel's variant.
inline LayerProfile describe_step(const Schedule& schedule, const MemoryPlan& plan, std::size_t position) {
  const Step& step = schedule.steps[position];
  const Layer& layer = schedule.graph.layer(step.layer);
  LayerProfile row{.name = layer.name, .op = "Copy"};
  const auto list = [&](const std::vector<int>& tensors, const char* separator) {
    std::vector<TensorInfo> infos = select(plan.infos, tensors);
    for (const TensorInfo& info : infos) {
      row.shapes += text(std::exchange(separator, ", "), info.shape);
      row.bytes += info.bytes();
    }
    return infos;
  };
  const std::vector<TensorInfo> inputs = list(step.inputs, "");
  const std::vector<TensorInfo> outputs = list(step.outputs, " -> ");
  if (step.is_layer()) {
    const std::vector<TensorInfo> weights = signature_of(schedule.graph, layer).weights;
    for (const TensorInfo& weight : weights) row.bytes += weight.bytes();
    row.op = layer.type_name();
    row.backend = schedule.backends[schedule.backend_of[step.layer]]->name();
    row.macs = static_cast<std::uint64_t>(Validator(*layer.operation).macs({inputs, weights}, outputs));
  }
  if (plan.skipped[position]) {
    row.variant = "no copy";
    row.bytes = 0;
  }
  return row;
}

/// Times the steps of one run: on the host by its clock, and on a device by that device's timer.
class LayerTimes {
 public:
  explicit LayerTimes(const Frame& frame)
      : frame_(frame),
        milliseconds_(frame.schedule().steps.size()),
        timed_steps_(frame.schedule().spaces.size()) {
    for (const MemorySpace& space : frame.schedule().spaces) {
      timers_.push_back(space.device ? space.device->make_timer() : nullptr);
    }
  }

  void run(std::size_t position, LayerKernel& kernel) {
    const Schedule& schedule = frame_.schedule();
    const Step& step = schedule.steps[position];
    const int space = schedule.tensors[step.outputs[0]].space;
    if (step.kind == Step::Kind::operation && timers_[space]) {
      timers_[space]->time([&] { kernel.run(); });
      timed_steps_[space].push_back(position);
      return;
    }
    const bool crosses = !step.inputs.empty() && schedule.tensors[step.inputs[0]].space != space;
    if (crosses) finish(step.inputs[0]);
    if (crosses) finish(step.outputs[0]);
    const SpanClock::time_point start = SpanClock::now();
    kernel.run();
    if (!timers_[space]) finish(step.outputs[0]);
    milliseconds_[position] = std::chrono::duration<double, std::milli>(SpanClock::now() - start).count();
  }

  std::vector<LayerProfile> rows() {
    for (std::size_t space = 0; space < timers_.size(); ++space) {
      if (!timers_[space]) continue;
      std::size_t index = 0;
      for (const double time : timers_[space]->milliseconds())
        milliseconds_[timed_steps_[space][index++]] = time;
    }
    std::vector<LayerProfile> rows;
    for (std::size_t position = 0; position < milliseconds_.size(); ++position) {
      if (!has_row(frame_.schedule(), frame_.plan(), position)) continue;
      LayerProfile& row = rows.emplace_back(describe_step(frame_.schedule(), frame_.plan(), position));
      row.milliseconds = milliseconds_[position];
      if (const LayerKernel* const kernel = frame_.kernel(position)) row.variant = kernel->variant();
    }
    return rows;
  }

 private:
  void finish(int tensor) const {
    if (const auto& device = frame_.schedule().space_of(tensor).device) device->finish();
  }

  const Frame& frame_;
  std::vector<double> milliseconds_;
  /// By space.
  std::vector<std::unique_ptr<DeviceTimer>> timers_;
  std::vector<std::vector<std::size_t>> timed_steps_;
};

}  // namespace weft::inline v1::detail
