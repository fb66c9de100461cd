#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "weft/detail/graph/schedule.hpp"

namespace weft::inline v1::detail {

/// Memory that is in use from one step to another, both included.
struct Lifetime {
  std::size_t bytes = 0;
  int first = 0;
  int last = 0;
};

/// Where a tensor is: `offset` bytes into the block that has the position of the tensor `block`.
struct Place {
  int block = 0;
  std::size_t offset = 0;
};

/// Groups a schedule's tensors into blocks of memory. Each starts as a block of its own. A rule may put one
/// block inside another, which then lives as long as both did, and skip the step that would have made the
/// copy.
class Placement {
 public:
  Placement(const Schedule& schedule, Infos infos)
      : schedule_(schedule), infos_(infos), skipped_(schedule.steps.size()) {
    const auto end = static_cast<int>(schedule.steps.size());
    for (int tensor = 0; tensor < std::ssize(infos); ++tensor) {
      parents_.push_back({tensor, 0});
      lifetimes_.push_back({infos[tensor].bytes(), 0, 0});
    }
    for (int position = 0; position < end; ++position) {
      for (const int tensor : schedule.steps[position].inputs) lifetimes_[tensor].last = position;
      for (const int tensor : schedule.steps[position].outputs) {
        lifetimes_[tensor].first = lifetimes_[tensor].last = position;
      }
    }
    for (const int tensor : schedule.outputs) lifetimes_[tensor].last = end;
  }

  const Schedule& schedule() const { return schedule_; }
  Infos infos() const { return infos_; }
  const TensorInfo& info(int tensor) const { return infos_[tensor]; }

  Place place(int tensor) const {
    Place found{tensor, 0};
    while (parents_[found.block].block != found.block) {
      Place& parent = parents_[found.block];  // halving the path keeps chains of blocks short
      parent = {parents_[parent.block].block, parent.offset + parents_[parent.block].offset};
      found = {parent.block, found.offset + parent.offset};
    }
    return found;
  }

  /// Of a tensor's block.
  const Lifetime& lifetime(int tensor) const { return lifetimes_[place(tensor).block]; }
  ScheduledTensor::Role role(int tensor) const { return schedule_.tensors[place(tensor).block].role; }

  /// Whether a tensor is the whole of a block that may move.
  bool is_movable(int tensor) const {
    return role(tensor) == ScheduledTensor::Role::temporary && lifetime(tensor).bytes == info(tensor).bytes();
  }

  /// Puts a movable tensor `offset` bytes into a tensor of another block.
  void put(int inner, int outer, std::size_t offset = 0) {
    const int moved = place(inner).block;
    const Place target = place(outer);
    parents_[moved] = {target.block, target.offset + offset};
    Lifetime& joined = lifetimes_[target.block];
    joined.first = std::min(joined.first, lifetimes_[moved].first);
    joined.last = std::max(joined.last, lifetimes_[moved].last);
  }

  void skip(int step) { skipped_[step] = true; }
  const std::vector<bool>& skipped() const { return skipped_; }

 private:
  const Schedule& schedule_;
  Infos infos_;
  mutable std::vector<Place> parents_;
  std::vector<Lifetime> lifetimes_;
  std::vector<bool> skipped_;
};

}  // namespace weft::inline v1::detail
