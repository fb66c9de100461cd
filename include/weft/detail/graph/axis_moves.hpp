#pragma once

// Layers that only rearrange a tensor's axes. The pass that chooses layouts sees through these, and no
// others.

#include <memory>
#include <optional>
#include <vector>

#include "weft/detail/graph/visit.hpp"
#include "weft/graph/layer.hpp"
#include "weft/ops/permute.hpp"
#include "weft/ops/reshape.hpp"
#include "weft/ops/transpose.hpp"

namespace weft::inline v1::detail {

/// Whether the axes that stay keep their order, so that no element moves.
inline bool keeps_order(const AxisMap& map) {
  int last = AxisMap::dropped;
  for (int axis = 0; axis < map.old_rank; ++axis) {
    if (map.targets[axis] == AxisMap::dropped) continue;
    if (map.targets[axis] < last) return false;
    last = map.targets[axis];
  }
  return true;
}

/// The old axes that a map drops.
inline std::vector<int> dropped_axes(const AxisMap& map) {
  std::vector<int> axes;
  for (int axis = 0; axis < map.old_rank; ++axis) {
    if (map.targets[axis] == AxisMap::dropped) axes.push_back(axis);
  }
  return axes;
}

/// A Reshape by a map that keeps the order. Passes cancel such layers, so the axes that it drops must have
/// one element at all sizes, as the height of an image does that stands for a sequence.
inline Operation reshape_axes(const AxisMap& map) {
  const auto resolve = [map](const Sizes& sizes) {
    Checker{"Reshape"}.rank(sizes.inputs[0], "the input", map.old_rank);
    const Shape shape = map.moved_shape(sizes.inputs[0].shape);
    return Operation(ReshapeParams{{shape.begin(), shape.end()}});
  };
  Operation operation = ReshapeParams{std::vector(map.new_rank, 1)};
  Validator::sizing(operation) = std::make_shared<const Sizing>(Sizing{.resolve = resolve, .axes = map});
  return operation;
}

/// The fewest operations that rearrange a tensor by a map.
inline std::vector<Operation> operations_for(const AxisMap& map) {
  const std::vector<int> leaving = dropped_axes(map);
  const std::vector<int> coming = dropped_axes(map.inverse());
  if (keeps_order(map)) return leaving == coming ? std::vector<Operation>{} : std::vector{reshape_axes(map)};

  const AxisMap before = AxisMap::dropping(map.old_rank, leaving);
  const AxisMap after = AxisMap::dropping(map.new_rank, coming);
  const AxisMap sources = after.inverse().then(map.inverse()).then(before);
  std::vector<Operation> operations;
  if (!leaving.empty()) operations.push_back(reshape_axes(before));
  operations.emplace_back(
      TransposeParams{{sources.targets.begin(), sources.targets.begin() + sources.old_rank}});
  if (!coming.empty()) operations.push_back(reshape_axes(after.inverse()));
  return operations;
}

/// The map of a Transpose or a Permute on a tensor of this rank.
inline std::optional<AxisMap> permutation_of(const Operation& operation, int rank) {
  std::optional<AxisMap> map;
  visit_params<TransposeParams, PermuteParams>(operation, [&]<class Params>(const Params& params) {
    map = AxisMap{rank, rank, Definition<Params>::sources(params, rank)}.inverse();
  });
  return map;
}

/// The map of a layer that only rearranges axes.
inline std::optional<AxisMap> axis_map_of(const Layer& layer) {
  if (!layer.operation || layer.facts.is_guessed || layer.facts.is_planned()) return std::nullopt;
  if (layer.is_sized()) return Validator::sizing(*layer.operation)->axes;
  return permutation_of(*layer.operation, layer.outputs[0].shape.rank());
}

}  // namespace weft::inline v1::detail
