#pragma once

#include <optional>
#include <vector>

#include "weft/detail/graph/memory/placement.hpp"
#include "weft/detail/operator/relay.hpp"
#include "weft/ops/pooling2d.hpp"

namespace weft::inline v1::detail {

/// The step that runs just before this one, if it is a large product on the same backend, and this one reads
/// its output whole and no other part of that block.
inline std::optional<int> leader_of(const Placement& placement, int position) {
  const std::vector<Step>& steps = placement.stage().steps;
  int before = position - 1;
  while (before >= 0 && placement.skipped()[before]) --before;
  if (before < 0 || steps[before].weights.empty() || steps[before].backend != steps[position].backend)
    return std::nullopt;
  const int written = steps[before].outputs[0];
  if (placement.info(written).shape.size() < 2 * Relay::batch) return std::nullopt;
  const Place place = placement.place(written);
  bool is_read = false;
  for (const int input : steps[position].inputs) {
    if (placement.place(input).block != place.block) continue;
    is_read =
        placement.place(input).offset == place.offset && placement.bytes(input) == placement.bytes(written);
    if (!is_read) break;
  }
  return is_read ? std::optional(before) : std::nullopt;
}

/// Lets a step that runs in place on a product's output do so while the product still runs.
inline void relay_map(Placement& placement, int position) {
  const Operation* const operation = placement.operation(position);
  if (operation == nullptr || !Validator(*operation).rules().in_place) return;
  const std::optional<int> leader = leader_of(placement, position);
  const std::vector<Step>& steps = placement.stage().steps;
  if (leader &&
      placement.place(steps[position].outputs[0]).block == placement.place(steps[*leader].outputs[0]).block)
    placement.relay(*leader, position);
}

/// The same for a pooling, whose output then needs its memory a step sooner.
inline void relay_pooling(Placement& placement, int position) {
  const Operation* const operation = placement.operation(position);
  if (operation == nullptr || operation->get_if<Pooling2dParams>() == nullptr) return;
  const Step& step = placement.stage().steps[position];
  const std::optional<int> leader = leader_of(placement, position);
  if (!leader || placement.stage().tensors[step.outputs[0]].space != host_space) return;
  placement.needs_from(step.outputs[0], *leader);
  placement.relay(*leader, position);
}

}  // namespace weft::inline v1::detail
