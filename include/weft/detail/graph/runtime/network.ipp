#pragma once

#include "weft/detail/graph/runtime/layer_times.hpp"
#include "weft/graph/network.hpp"

namespace weft::inline v1 {

WEFT_BODY const Graph& Network::graph() const { return schedule_->graph; }

WEFT_BODY const Backends& Network::backends() const { return schedule_->backends; }

WEFT_BODY const Backend* Network::backend_of(LayerId id) const {
  const bool has_kernel = graph().layer(id).operation && schedule_->backend_of[id] >= 0;
  return has_kernel ? backends()[schedule_->backend_of[id]].get() : nullptr;
}

WEFT_BODY int Network::layers_on_fallback() const {
  int count = 0;
  for (const detail::Stage& stage : schedule_->stages) {
    for (const detail::Step& step : stage.steps) {
      if (step.kind == detail::Step::Kind::operation && step.backend != backends()[0].get()) ++count;
      for (const auto& subgraph : step.subgraphs) count += Network(subgraph).layers_on_fallback();
    }
  }
  return count;
}

WEFT_BODY bool Network::sizes_depend_on_data() const { return schedule_->stages.size() > 1; }

WEFT_BODY std::vector<LayerProfile> Network::layers() const {
  std::vector<LayerProfile> rows;
  for (std::size_t index = 0; const detail::Stage& stage : schedule_->stages) {
    const detail::StageShapes shapes = detail::example_shapes(stage);
    const detail::MemoryPlan& plan = schedule_->example_plans[index++];
    for (std::size_t step = 0; step < stage.steps.size(); ++step) {
      if (detail::has_row(stage, plan, step))
        rows.push_back(detail::describe_step(stage, shapes, plan, step));
    }
  }
  return rows;
}

WEFT_BODY std::size_t Network::arena_bytes() const {
  std::size_t most = 0;
  for (const detail::MemoryPlan& plan : schedule_->example_plans) most = std::max(most, plan.arena_bytes());
  return most;
}

WEFT_BODY std::size_t Network::live_bytes() const {
  std::size_t most = 0;
  for (const detail::MemoryPlan& plan : schedule_->example_plans) most = std::max(most, plan.live_bytes);
  return most;
}

}  // namespace weft::inline v1
