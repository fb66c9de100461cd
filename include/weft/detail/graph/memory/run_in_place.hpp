#pragma once

#include <algorithm>
#include <optional>

#include "weft/detail/graph/memory/placement.hpp"

namespace weft::inline v1::detail {

/// Lets an elementwise operation write over an input that nothing reads later, which is still in the cache.
/// Of several it takes the newest.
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
  std::optional<int> newest;
  for (const int input : step.inputs) {
    const auto is_safe = [&](int other) {
      return placement.place(other).block != placement.place(input).block || matches_output(other);
    };
    const Lifetime& lifetime = placement.lifetime(input);
    const bool is_free = placement.is_movable(input) && lifetime.last == position &&
                         std::all_of(step.inputs.begin(), step.inputs.end(), is_safe);
    if (is_free && (!newest || lifetime.first > placement.lifetime(*newest).first)) newest = input;
  }
  if (newest) placement.put(step.outputs[0], *newest);
}

}  // namespace weft::inline v1::detail
