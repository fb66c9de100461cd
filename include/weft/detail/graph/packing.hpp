#pragma once

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "weft/detail/core/lasting_memory.hpp"
#include "weft/detail/graph/packer.hpp"
#include "weft/detail/graph/refusals.hpp"
#include "weft/detail/graph/repacking_kernel.hpp"
#include "weft/detail/graph/residual_kernel.hpp"
#include "weft/detail/graph/schedule.hpp"

namespace weft::inline v1::detail {

/// Null for a layer whose parameters are not yet known and that has nothing to pack.
inline std::unique_ptr<const LayerKernel> make_step_kernel(const Schedule& schedule, const Step& step,
                                                           const MemorySpace& space, Packer& packer) {
  const Graph& graph = schedule.graph;
  const Layer& layer = *step.layer;
  if (layer.is_sized() && step.weights.empty()) return nullptr;
  if (has_computed_weights(graph, layer))
    return std::make_unique<RepackingKernel>(signature_of(graph, layer), *step.backend, space,
                                             schedule.options);
  std::unique_ptr<LayerKernel> kernel = packer.make_kernel(graph, layer, *step.backend);
  const ResidualAdd* const add = fused_add(layer);
  if (add == nullptr) return kernel;
  const ResidualKernel::Setup setup{signature_of(graph, layer), *add, *step.backend, space, schedule.options};
  return std::make_unique<ResidualKernel>(std::make_shared<const ResidualKernel::Setup>(setup),
                                          std::move(kernel));
}

/// Gives a step its kernel, on trial if another backend could take its place.
inline void give_kernel(const Schedule& schedule, const Stage& stage, Step& step, Packer& packer,
                        Refusals& refusals) {
  const auto make = [&] {
    step.kernel =
        make_step_kernel(schedule, step, schedule.spaces[stage.tensors[step.outputs[0]].space], packer);
  };
  if (!refusals.are_possible()) return make();
  const LayerSignature layer = signature_of(schedule.graph, *step.layer);
  if (!refusals.has_alternative(*step.backend, layer)) return make();
  refusals.attempt(*step.backend, layer, [&] {
    make();
    if (step.layer->is_sized() || step.layer->facts.is_guessed) return;
    std::vector<TensorInfo> inputs;
    for (const int tensor : step.inputs) inputs.push_back(stage.tensors[tensor].info);
    step.kernel->clone()->plan(inputs, layer.outputs);
  });
}

/// Copies or keeps the constants that steps read, and makes the kernels, which pack the others. Each constant
/// is let go after its last use, so the weights are never all held twice.
inline void pack_constants(Schedule& schedule, WeightBudget& budget, Refusals& refusals) {
  Graph& graph = schedule.graph;
  Packer packer(budget, schedule.options);
  std::vector<std::size_t> uses(graph.id_limit());
  const auto for_each_weight = [&](const Step& step, const auto& visit) {
    for (int slot = step.layer->first_weight(); slot < step.layer->first_size(); ++slot) {
      if (const Value weight = step.layer->inputs[slot]) visit(weight.layer);
    }
  };
  for (Stage& stage : schedule.stages) {
    for (ScheduledTensor& tensor : stage.tensors) {
      if (tensor.role != ScheduledTensor::Role::constant) continue;
      const Layer& constant = graph.layer(tensor.value.layer);
      const MemorySpace& space = schedule.spaces[tensor.space];
      const bool is_kept = !space.device && LastingMemory::holds(constant.data);
      tensor.memory = is_kept ? std::const_pointer_cast<void>(constant.data)
                              : packer.copy(constant_view(constant), space);
    }
    for (const Step& step : stage.steps) {
      if (step.kind == Step::Kind::operation) for_each_weight(step, [&](LayerId weight) { ++uses[weight]; });
    }
  }
  for (const LayerId id : graph.layers(LayerKind::constant)) {
    if (uses[id] == 0) GraphAccess::forget_data(graph, id);
  }
  for (Stage& stage : schedule.stages) {
    for (Step& step : stage.steps) {
      if (step.kind != Step::Kind::operation) continue;
      give_kernel(schedule, stage, step, packer, refusals);
      for_each_weight(step, [&](LayerId weight) {
        if (--uses[weight] == 0 && graph.layer(weight).kind == LayerKind::constant)
          GraphAccess::forget_data(graph, weight);
      });
    }
  }
}

}  // namespace weft::inline v1::detail
