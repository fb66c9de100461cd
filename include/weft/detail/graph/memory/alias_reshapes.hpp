#pragma once

#include "weft/detail/graph/memory/placement.hpp"

namespace weft::inline v1::detail {

/// Skips a step that would copy a tensor within one space, by giving both tensors one address. A result is
/// computed straight into the output that shows it.
inline void alias_reshape(Placement& placement, int position) {
  const Step& step = placement.stage().steps[position];
  const bool is_plain_copy = step.kind == Step::Kind::reshape || step.kind == Step::Kind::output ||
                             step.kind == Step::Kind::snapshot;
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
