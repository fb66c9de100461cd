#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "weft/graph/runtime/layer_times.hpp"
#include "weft/graph/runtime/memory_plan.hpp"

namespace weft::inline v1 {

class Execution;

/// A compiled graph: immutable, with its weights packed. It is a shared handle, safe on any thread, and each
/// `Execution` of it keeps it alive. Shapes and sizes are those that it was compiled with.
class Network {
 public:
  std::vector<Port> inputs() const { return graph().ports(LayerKind::input); }
  std::vector<Port> outputs() const { return graph().ports(LayerKind::output); }
  std::vector<Port> variables() const { return graph().ports(LayerKind::variable); }

  /// The graph as optimised, to be inspected: its constants have no data.
  const Graph& graph() const { return program_->graph; }
  const Backends& backends() const { return program_->backends; }

  /// The backend of a layer of `graph()`. Null for one that is not an operation.
  const Backend* backend_of(LayerId id) const {
    return graph().layer(id).operation ? backends()[program_->backend_of[id]].get() : nullptr;
  }

  /// The number of layers whose kernel is not on the first backend.
  int layers_on_fallback() const {
    return static_cast<int>(
        std::count_if(program_->steps.begin(), program_->steps.end(), [&](const auto& step) {
          return step.kind == detail::Step::Kind::operation && program_->backend_of[step.layer] > 0;
        }));
  }

  /// What a run does, in order, without times: the layers, and the copies between them.
  std::vector<LayerProfile> layers() const {
    std::vector<LayerProfile> rows;
    for (std::size_t step = 0; step < program_->steps.size(); ++step) {
      if (detail::has_row(*program_, *plan_, step))
        rows.push_back(detail::describe_step(*program_, *plan_, step));
    }
    return rows;
  }

  /// The size of an execution's arenas, which hold its outputs and the tensors between layers.
  std::size_t arena_bytes() const { return plan_->arena_bytes(); }
  /// The largest sum of those tensors alive at once, each in whole cache lines.
  std::size_t live_bytes() const { return plan_->live_bytes; }

 private:
  friend Execution;
  friend Network compile(Graph graph, Backends backends, CompileOptions options);

  Network(std::shared_ptr<const detail::Program> program, std::shared_ptr<const detail::MemoryPlan> plan)
      : program_(std::move(program)), plan_(std::move(plan)) {}

  std::shared_ptr<const detail::Program> program_;
  std::shared_ptr<const detail::MemoryPlan> plan_;
};

}  // namespace weft::inline v1
