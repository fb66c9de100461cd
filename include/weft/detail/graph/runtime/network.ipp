#pragma once

#include "weft/detail/graph/runtime/layer_times.hpp"
#include "weft/graph/network.hpp"

namespace weft::inline v1 {

WEFT_BODY const Graph& Network::graph() const { return schedule_->graph; }

WEFT_BODY const Backends& Network::backends() const { return schedule_->backends; }

WEFT_BODY const Backend* Network::backend_of(LayerId id) const {
  return graph().layer(id).operation ? backends()[schedule_->backend_of[id]].get() : nullptr;
}

WEFT_BODY int Network::layers_on_fallback() const {
  return static_cast<int>(
      std::count_if(schedule_->steps.begin(), schedule_->steps.end(), [&](const auto& step) {
        return step.kind == detail::Step::Kind::operation && schedule_->backend_of[step.layer] > 0;
      }));
}

WEFT_BODY std::vector<LayerProfile> Network::layers() const {
  std::vector<LayerProfile> rows;
  for (std::size_t step = 0; step < schedule_->steps.size(); ++step) {
    if (detail::has_row(*schedule_, *plan_, step))
      rows.push_back(detail::describe_step(*schedule_, *plan_, step));
  }
  return rows;
}

WEFT_BODY std::size_t Network::arena_bytes() const { return plan_->arena_bytes(); }

WEFT_BODY std::size_t Network::live_bytes() const { return plan_->live_bytes; }

}  // namespace weft::inline v1
