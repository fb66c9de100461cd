#pragma once

#include <algorithm>

#include "weft/detail/graph/memory/placement.hpp"
#include "weft/ops/update_slice.hpp"

namespace weft::inline v1::detail {

/// Lets an UpdateSlice write straight into the variable that it reads, if the result is assigned to that
/// variable and nothing reads the old value later. Appending to a cache then costs nothing for what it holds
/// already.
inline void update_variable_in_place(Placement& placement, int position) {
  const Operation* const operation = placement.operation(position);
  if (operation == nullptr || operation->get_if<UpdateSliceParams>() == nullptr) return;
  const std::vector<Step>& steps = placement.stage().steps;
  const int variable = steps[position].inputs[0];
  const int updated = steps[position].outputs[0];
  const auto stores = [&](const Step& step) {
    return step.kind == Step::Kind::assignment && step.outputs[0] == variable;
  };
  const auto assignment = std::find_if(steps.begin() + position, steps.end(), stores);
  if (assignment == steps.end() || !placement.is_movable(updated)) return;
  const auto takes_result = [&](const Step& step) {
    return step.kind == Step::Kind::snapshot && step.inputs[0] == updated &&
           step.outputs == assignment->inputs;
  };
  const auto snapshot = std::find_if(steps.begin() + position, steps.end(), takes_result);
  if (snapshot == steps.end()) return;

  const auto is_old_value = [&](int tensor) { return placement.place(tensor).block == variable; };
  Index reads = 0;
  for (auto step = steps.begin() + position; step != steps.end(); ++step) {
    if (step->happens_in_runs())
      reads += std::count_if(step->inputs.begin(), step->inputs.end(), is_old_value);
  }
  if (reads > 1) return;
  placement.put(updated, variable);
  placement.put(snapshot->outputs[0], variable);
  placement.skip(static_cast<int>(snapshot - steps.begin()));
  placement.skip(static_cast<int>(assignment - steps.begin()));
}

}  // namespace weft::inline v1::detail
