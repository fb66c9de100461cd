#pragma once

#include "weft/detail/graph/memory/placement.hpp"

namespace weft::inline v1::detail {

/// Skips a step that would copy a tensor within one space, by giving both tensors one address. A result is
/// computed straight into the output that shows it.
inline void alias_reshape(Placement& placement, int position) {
  const Step& step = placement.schedule().steps[position];
  if (step.kind == Step::Kind::operation || step.kind == Step::Kind::transfer) return;
  const int from = step.inputs[0];
  const int to = step.outputs[0];
  if (step.kind == Step::Kind::snapshot && placement.role(from) == ScheduledTensor::Role::variable) return;
  if (step.kind == Step::Kind::output) {
    if (!placement.is_movable(from)) return;
    placement.put(from, to);
  } else {
    placement.put(to, from);
  }
  placement.skip(position);
}

}  // namespace weft::inline v1::detail
