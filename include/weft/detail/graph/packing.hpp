#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "weft/detail/graph/layer_kernels.hpp"
#include "weft/detail/graph/schedule.hpp"
#include "weft/profile/span.hpp"

namespace weft::inline v1::detail {

/// Copies the constants that steps read, and makes the kernels, which pack the others. Each constant is let
/// go after its last use, so the weights are never all held twice.
inline void pack_constants(Schedule& schedule) {
  Graph& graph = schedule.graph;
  for (ScheduledTensor& tensor : schedule.tensors) {
    if (tensor.role != ScheduledTensor::Role::constant) continue;
    const AnyConstView data = constant_view(graph.layer(tensor.value.layer));
    const MemorySpace& space = schedule.spaces[tensor.space];
    tensor.memory = space.allocate(data.info().bytes());
    transfer(Location::on_host(data.data(), data.info()),
             {space.device.get(), {data.info(), tensor.memory.get()}});
  }
  std::vector<std::size_t> uses(graph.id_limit());
  for (Step& step : schedule.steps) {
    if (step.kind != Step::Kind::operation) continue;
    const Layer& layer = graph.layer(step.layer);
    step.kernel = make_layer_kernel(graph, layer, *schedule.backends[schedule.backend_of[step.layer]],
                                    schedule.options);
    for (const Value input : layer.inputs) {
      if (input && ++uses[input.layer] == graph.readers(input).size())
        GraphAccess::forget_data(graph, input.layer);
    }
  }
  for (const LayerId id : graph.layers(LayerKind::constant)) GraphAccess::forget_data(graph, id);
}

}  // namespace weft::inline v1::detail
