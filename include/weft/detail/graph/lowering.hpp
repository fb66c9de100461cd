#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "weft/detail/graph/layer_kernels.hpp"
#include "weft/detail/graph/partition.hpp"
#include "weft/detail/graph/staging.hpp"
#include "weft/detail/graph/tensor_table.hpp"

namespace weft::inline v1::detail {

/// Fills a schedule's spaces, slots and stages from its graph, short of the operations' kernels.
class Lowering {
 public:
  static void run(Schedule& schedule) { Lowering(schedule).lower(); }

 private:
  using Role = ScheduledTensor::Role;

  explicit Lowering(Schedule& schedule) : schedule_(schedule), graph_(schedule.graph), table_(schedule) {}

  void lower() {
    const std::vector<LayerId> order = graph_.topological_order();
    is_ghost_ = find_ghosts(graph_, order);
    schedule_.backend_of = partition(graph_, order, is_ghost_, schedule_.backends);
    find_spaces();
    const std::vector<int> stage_of = find_stages(graph_, order);
    std::vector<std::vector<LayerId>> stages(1);
    for (const LayerId id : order) {
      const int stages_after = control_of(graph_.layer(id)) != nullptr ? 1 : 0;
      stages.resize(std::max<std::size_t>(stages.size(), stage_of[id] + stages_after + 1));
      stages[stage_of[id]].push_back(id);
    }
    for (const std::vector<LayerId>& layers : stages) add_stage(layers, &layers == &stages.back());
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

  /// Control steps come last, after any copy that a later stage needs. The ports' own steps end the last
  /// stage.
  void add_stage(const std::vector<LayerId>& layers, bool is_last) {
    schedule_.stages.emplace_back();
    std::vector<Step> controls;
    for (const LayerId id : layers) {
      const Layer& layer = graph_.layer(id);
      if (control_of(layer) != nullptr) {
        controls.push_back(control_step(id));
        continue;
      }
      if (layer.operation) add_operation(id);
      if (!is_known_when_planned(layer)) fetch_sizes(id);
    }
    if (is_last) add_ports();
    if (schedule_.stages.size() == 1) watch_inputs();
    for (Step& step : controls) table_.stage().steps.push_back(std::move(step));
  }

  /// New shapes are vetted when the first stage is planned, so its plan depends even on inputs that it does
  /// not read.
  void watch_inputs() {
    for (const LayerId id : graph_.layers(LayerKind::input)) {
      if (!table_.has_tensor({id})) table_.as_shape({id});
    }
  }

  /// Data that a later stage takes as sizes must be on the host before that stage is planned.
  void fetch_sizes(LayerId id) {
    for (int slot = 0; slot < std::ssize(graph_.layer(id).outputs); ++slot) {
      for (const InputSlot reader : graph_.readers({id, slot})) {
        if (reader.slot >= graph_.layer(reader.layer).first_size()) table_.in_space({id, slot}, host_space);
      }
    }
  }

  Step::Kind kind_of(LayerId id) const {
    if (is_ghost_[id]) return Step::Kind::ghost;
    if (graph_.layer(id).facts.is_planned()) return Step::Kind::arithmetic;
    return is_reshape(graph_.layer(id)) ? Step::Kind::reshape : Step::Kind::operation;
  }

  static Role role_of_outputs(Step::Kind kind) {
    if (kind == Step::Kind::ghost) return Role::shape_only;
    return kind == Step::Kind::arithmetic ? Role::planned : Role::temporary;
  }

  void add_operation(LayerId id) {
    const Layer& layer = graph_.layer(id);
    Step step{.kind = kind_of(id), .layer = &layer, .weights = signature_of(graph_, layer).weights};
    int space = host_space;
    if (step.happens_in_runs()) {
      space = backend_spaces_[schedule_.backend_of[id]];
      step.backend = schedule_.backends[schedule_.backend_of[id]].get();
    }
    const int operands = has_computed_weights(graph_, layer) ? layer.first_size() : layer.first_weight();
    for (int slot = 0; slot < operands; ++slot) {
      const Value input = layer.inputs[slot];
      if (!input) continue;
      if (step.happens_in_runs()) {
        step.inputs.push_back(table_.in_space(input, space));
      } else {
        const bool is_read = !is_ghost_[id] && reads_elements(layer, slot);
        step.inputs.push_back(is_read ? table_.as_size(input) : table_.as_shape(input));
      }
    }
    for (int slot = layer.first_size(); slot < std::ssize(layer.inputs); ++slot)
      step.sizes.push_back(table_.as_size(layer.inputs[slot]));
    for (int slot = 0; slot < std::ssize(layer.outputs); ++slot)
      step.outputs.push_back(table_.define({id, slot}, role_of_outputs(step.kind), space));
    if (step.kind == Step::Kind::reshape)
      step.kernel = table_.transfer_kernel(step.inputs[0], step.outputs[0]);
    table_.stage().steps.push_back(std::move(step));
  }

  /// Its results stay in its runner's memory, to which it points their slots.
  Step control_step(LayerId id) {
    const Layer& layer = graph_.layer(id);
    Step step{.kind = Step::Kind::control, .layer = &layer};
    for (const Value input : layer.inputs) step.inputs.push_back(table_.in_space(input, host_space));
    for (int slot = 0; slot < std::ssize(layer.outputs); ++slot)
      table_.publish(step.outputs.emplace_back(table_.define({id, slot}, Role::shape_only, host_space)));
    return step;
  }

  void add_ports() {
    for (const LayerId id : graph_.layers(LayerKind::output)) {
      const int result = table_.home(graph_.layer(id).inputs[0]);
      const int shown =
          table_.add_copy(Step::Kind::output, result, table_.tensor(result).space, Role::output);
      schedule_.outputs.push_back(table_.publish(shown));
    }
    add_assignments();
    for (const LayerId id : graph_.layers(LayerKind::input))
      schedule_.inputs.push_back(table_.port_slot({id}));
    for (const LayerId id : graph_.layers(LayerKind::variable))
      schedule_.variables.push_back(table_.tensor(table_.home({id})).slot);
  }

  /// Takes every new value before it changes any variable, since one may be read from another.
  void add_assignments() {
    std::vector<std::pair<int, int>> stores;
    for (const LayerId id : graph_.layers(LayerKind::assignment)) {
      const int variable = table_.home(graph_.layer(id).inputs[1]);
      const int space = table_.tensor(variable).space;
      const int value = table_.in_space(graph_.layer(id).inputs[0], space);
      stores.emplace_back(table_.add_copy(Step::Kind::snapshot, value, space), variable);
    }
    for (const auto& [snapshot, variable] : stores)
      table_.add_copy_step(Step::Kind::assignment, snapshot, variable);
  }

  Schedule& schedule_;
  const Graph& graph_;
  TensorTable table_;
  std::vector<bool> is_ghost_;
  std::vector<int> backend_spaces_;
};

}  // namespace weft::inline v1::detail
