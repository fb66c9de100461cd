#pragma once

#include <optional>
#include <vector>

#include "weft/detail/graph/axis_moves.hpp"
#include "weft/detail/graph/memory/placement.hpp"

namespace weft::inline v1::detail {

/// Whether a step is a transposition that, at these shapes, moves only axes of one element.
inline bool moves_no_element(const Placement& placement, int position) {
  const Operation* const operation = placement.operation(position);
  const std::vector<int>& inputs = placement.stage().steps[position].inputs;
  if (operation == nullptr || inputs.empty()) return false;
  const Shape& shape = placement.info(inputs[0]).shape;
  std::optional<AxisMap> map = permutation_of(*operation, shape.rank());
  for (int axis = 0; map && axis < shape.rank(); ++axis) {
    if (shape[axis] == 1) map->targets[axis] = AxisMap::dropped;
  }
  return map && keeps_order(*map);
}

/// Skips a step that would copy a tensor within one space, by giving both tensors one address. A result is
/// computed straight into the output that shows it.
inline void alias_reshape(Placement& placement, int position) {
  const Step& step = placement.stage().steps[position];
  const bool is_plain_copy = step.kind == Step::Kind::reshape || step.kind == Step::Kind::output ||
                             step.kind == Step::Kind::snapshot || moves_no_element(placement, position);
  if (!is_plain_copy) return;
  const int from = step.inputs[0];
  const int to = step.outputs[0];
  if (step.kind == Step::Kind::snapshot && placement.role(from) == ScheduledTensor::Role::variable) return;
  if (placement.is_movable(to)) {
    placement.put(to, from);
  } else if (placement.is_movable(from)) {
    placement.put(from, to);
  } else {
    return;
  }
  placement.skip(position);
}

}  // namespace weft::inline v1::detail
