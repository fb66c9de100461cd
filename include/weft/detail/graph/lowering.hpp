#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "weft/detail/graph/partition.hpp"
#include "weft/detail/graph/schedule.hpp"

namespace weft::inline v1::detail {

/// Fills a schedule's spaces, tensors and steps from its graph, short of the operations' kernels.
///
/// A value lives first where it is made: for an input or a variable, where it is first read. It is copied
/// once to each other space that reads it.
class Lowering {
 public:
  static void run(Schedule& schedule) { Lowering(schedule).lower(); }

 private:
  using Role = ScheduledTensor::Role;

  explicit Lowering(Schedule& schedule)
      : schedule_(schedule), graph_(schedule.graph), copies_(graph_.id_limit()) {}

  void lower() {
    const std::vector<LayerId> order = graph_.topological_order();
    schedule_.backend_of = partition(graph_, order, schedule_.backends);
    find_spaces();
    for (const LayerId id : order) {
      if (graph_.layer(id).operation) add_operation(id);
    }
    for (const LayerId id : graph_.layers(LayerKind::output)) {
      const int result = home(graph_.layer(id).inputs[0]);
      schedule_.outputs.push_back(add_copy(Step::Kind::output, result, space(result), Role::output));
    }
    add_assignments();
    for (const LayerId id : graph_.layers(LayerKind::input)) schedule_.inputs.push_back(home({id}));
    for (const LayerId id : graph_.layers(LayerKind::variable)) schedule_.variables.push_back(home({id}));
  }

  void find_spaces() {
    std::vector<MemorySpace>& spaces = schedule_.spaces;
    spaces.resize(1);
    for (const auto& backend : schedule_.backends) {
      const std::shared_ptr<const Device> device = backend->device();
      if (!device && !spaces[host_space].allocator) spaces[host_space].allocator = backend->allocator();
      const auto same = [&](const MemorySpace& known) { return known.device == device; };
      backend_spaces_.push_back(
          static_cast<int>(std::find_if(spaces.begin(), spaces.end(), same) - spaces.begin()));
      if (backend_spaces_.back() == std::ssize(spaces)) spaces.push_back({.device = device});
    }
    if (!spaces[host_space].allocator) spaces[host_space].allocator = heap_allocator();
  }

  void add_operation(LayerId id) {
    const Layer& layer = graph_.layer(id);
    const int where = backend_spaces_[schedule_.backend_of[id]];
    Step step{.kind = is_reshape(layer) ? Step::Kind::reshape : Step::Kind::operation, .layer = id};
    for (int slot = 0; slot < layer.first_weight(); ++slot)
      step.inputs.push_back(in_space(layer.inputs[slot], where));
    for (int slot = 0; slot < std::ssize(layer.outputs); ++slot) {
      step.outputs.push_back(copies({id, slot}).emplace_back(add_tensor({id, slot}, Role::temporary, where)));
    }
    if (is_reshape(layer)) step.kernel = transfer_kernel(step);
    schedule_.steps.push_back(std::move(step));
  }

  /// Takes every new value before it changes any variable, since one may be read from another.
  void add_assignments() {
    std::vector<std::pair<int, int>> stores;
    for (const LayerId id : graph_.layers(LayerKind::assignment)) {
      const int variable = home(graph_.layer(id).inputs[1]);
      const int value = in_space(graph_.layer(id).inputs[0], space(variable));
      stores.emplace_back(add_copy(Step::Kind::snapshot, value, space(variable)), variable);
    }
    for (const auto& [snapshot, variable] : stores) add_step(Step::Kind::transfer, snapshot, variable);
  }

  /// A value's first tensor, which is on the host if nothing has read the value yet.
  int home(Value value) {
    return copies(value).empty() ? in_space(value, host_space) : copies(value).front();
  }

  int in_space(Value value, int where) {
    for (const int tensor : copies(value)) {
      if (space(tensor) == where) return tensor;
    }
    const LayerKind kind = graph_.layer(value.layer).kind;
    int tensor = 0;
    if (kind == LayerKind::constant) {
      tensor = add_tensor(value, Role::constant, where);
    } else if (copies(value).empty()) {
      tensor = add_tensor(value, kind == LayerKind::input ? Role::input : Role::variable, where);
    } else {
      tensor = add_copy(Step::Kind::transfer, where == host_space ? home(value) : in_space(value, host_space),
                        where);
    }
    return copies(value).emplace_back(tensor);
  }

  int add_tensor(Value value, Role role, int where) {
    schedule_.tensors.push_back({value, role, where});
    return static_cast<int>(schedule_.tensors.size()) - 1;
  }

  int add_copy(Step::Kind kind, int from, int where, Role role = Role::temporary) {
    const int to = add_tensor(schedule_.tensors[from].value, role, where);
    add_step(kind, from, to);
    return to;
  }

  void add_step(Step::Kind kind, int from, int to) {
    Step step{.kind = kind, .layer = schedule_.tensors[from].value.layer, .inputs = {from}, .outputs = {to}};
    step.kernel = transfer_kernel(step);
    schedule_.steps.push_back(std::move(step));
  }

  std::unique_ptr<const LayerKernel> transfer_kernel(const Step& step) const {
    return std::make_unique<TransferKernel>(schedule_.space_of(step.inputs[0]).device.get(),
                                            schedule_.space_of(step.outputs[0]).device.get());
  }

  int space(int tensor) const { return schedule_.tensors[tensor].space; }

  std::vector<int>& copies(Value value) {
    copies_[value.layer].resize(graph_.layer(value.layer).outputs.size());
    return copies_[value.layer][value.slot];
  }

  Schedule& schedule_;
  const Graph& graph_;
  std::vector<int> backend_spaces_;
  /// The tensors of each output slot of each layer.
  std::vector<std::vector<std::vector<int>>> copies_;
};

}  // namespace weft::inline v1::detail
