#pragma once

#include <algorithm>

#include "weft/detail/graph/memory/placement.hpp"

namespace weft::inline v1::detail {

/// Lets an elementwise operation write over an input that nothing reads later, which is still in the cache.
inline void run_in_place(Placement& placement, int position) {
  const Step& step = placement.stage().steps[position];
  const Operation* const operation = placement.operation(position);
  if (operation == nullptr || !Validator(*operation).rules().in_place) return;
  if (step.outputs.size() != 1 || !placement.is_movable(step.outputs[0])) return;
  const TensorInfo& output = placement.info(step.outputs[0]);
  const auto matches_output = [&](int tensor) {
    return placement.info(tensor).shape == output.shape &&
           placement.bytes(tensor) == placement.bytes(step.outputs[0]);
  };
  for (const int input : step.inputs) {
    const auto is_safe = [&](int other) {
      return placement.place(other).block != placement.place(input).block || matches_output(other);
    };
    if (placement.is_movable(input) && placement.lifetime(input).last == position &&
        std::all_of(step.inputs.begin(), step.inputs.end(), is_safe)) {
      return placement.put(step.outputs[0], input);
    }
  }
}

}  // namespace weft::inline v1::detail
