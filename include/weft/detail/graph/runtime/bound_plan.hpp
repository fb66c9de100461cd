#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "weft/detail/graph/runtime/stage_plan.hpp"

namespace weft::inline v1::detail {

/// The memory that all the plans of one execution share.
struct SharedMemory {
  /// By space.
  std::vector<Storage> arenas;
  Storage scratch{};
  /// Counts the times that any of it has moved.
  std::uint64_t moves = 0;
  /// The parts after the first of arenas that are split, by space and part.
  std::map<std::pair<std::size_t, std::size_t>, Storage> later_parts{};

  Storage& arena(std::size_t space, std::size_t part) {
    return part == 0 ? arenas[space] : later_parts[{space, part}];
  }
  const Storage& arena(std::size_t space, std::size_t part) const {
    return part == 0 ? arenas[space] : later_parts.at({space, part});
  }
};

/// A plan whose kernels know the addresses of their tensors.
class BoundPlan : public StagePlan {
 public:
  using StagePlan::StagePlan;

  /// Comes after each new plan.
  void unbind() { bound_at_.reset(); }

  /// Tells the kernels of whatever has moved.
  void bind(const SharedMemory& shared, std::span<const Location> slots) {
    // Should binding fail halfway, all of it is done again.
    const bool is_bound = std::exchange(bound_at_, std::nullopt) == shared.moves;
    is_bound ? bind_moved(shared, slots) : bind_all(shared, slots);
    bound_at_ = shared.moves;
  }

  /// Comes after `bind`.
  TensorHandle handle(int tensor) const {
    const Place& place = memory().places[tensor];
    return {shapes().infos[tensor], addresses_[place.block].memory,
            addresses_[place.block].offset + place.offset};
  }

 private:
  using Role = ScheduledTensor::Role;

  struct Address {
    void* memory = nullptr;
    std::size_t offset = 0;

    bool operator==(const Address&) const = default;
  };

  /// A step that uses a block which lies wherever a slot says.
  struct Use {
    int step;
    int block;
  };

  static bool follows_slot(Role role) {
    return role == Role::output || role == Role::carried || role == Role::incoming || role == Role::variable;
  }

  Address address(int block, const SharedMemory& shared, std::span<const Location> slots) const {
    const ScheduledTensor& tensor = stage().tensors[block];
    if (follows_slot(tensor.role))
      return {slots[tensor.slot].handle.memory, slots[tensor.slot].handle.offset};
    if (tensor.role == Role::temporary)
      return {shared.arena(tensor.space, memory().part_of(block)).memory(), memory().arena_offsets[block]};
    return {tensor.role == Role::planned ? planned_value(block) : tensor.memory.get()};
  }

  void bind_all(const SharedMemory& shared, std::span<const Location> slots) {
    addresses_.resize(stage().tensors.size());
    has_moved_.assign(addresses_.size(), false);
    slot_blocks_.clear();
    for (int block = 0; block < std::ssize(addresses_); ++block) {
      addresses_[block] = address(block, shared, slots);
      if (follows_slot(stage().tensors[block].role)) slot_blocks_.push_back(block);
    }
    uses_.clear();
    for (int step = 0; step < std::ssize(stage().steps); ++step) {
      if (kernel(step) == nullptr) continue;
      note_uses(step, inputs_of(step));
      note_uses(step, outputs_of(step));
      bind_step(step, shared);
    }
  }

  const std::vector<int>& inputs_of(int step) const {
    const MergedSteps* const merged = merger_of(step);
    return merged != nullptr ? merged->inputs : stage().steps[step].inputs;
  }

  const std::vector<int>& outputs_of(int step) const {
    const MergedSteps* const merged = merger_of(step);
    return merged != nullptr ? merged->outputs : stage().steps[step].outputs;
  }

  void note_uses(int step, const std::vector<int>& tensors) {
    for (const int tensor : tensors) {
      const int block = memory().places[tensor].block;
      if (follows_slot(stage().tensors[block].role)) uses_.push_back({step, block});
    }
  }

  void bind_moved(const SharedMemory& shared, std::span<const Location> slots) {
    bool any = false;
    for (const int block : slot_blocks_) {
      const Address now = address(block, shared, slots);
      has_moved_[block] = std::exchange(addresses_[block], now) != now;
      any = any || has_moved_[block];
    }
    if (!any) return;
    for (int last = -1; const Use& use : uses_) {
      if (has_moved_[use.block] && std::exchange(last, use.step) != use.step) bind_step(use.step, shared);
    }
  }

  void bind_step(int position, const SharedMemory& shared) {
    kernel(position)->bind(collect(inputs_of(position), input_handles_),
                           collect(outputs_of(position), output_handles_),
                           static_cast<std::byte*>(shared.scratch.memory()) + turn(position).scratch_offset);
  }

  std::span<const TensorHandle> collect(const std::vector<int>& tensors,
                                        std::vector<TensorHandle>& handles) const {
    handles.clear();
    for (const int tensor : tensors) handles.push_back(handle(tensor));
    return handles;
  }

  /// `SharedMemory::moves` when the kernels were last bound.
  std::optional<std::uint64_t> bound_at_;
  /// By block.
  std::vector<Address> addresses_;
  std::vector<char> has_moved_;
  std::vector<int> slot_blocks_;
  std::vector<Use> uses_;
  std::vector<TensorHandle> input_handles_;
  std::vector<TensorHandle> output_handles_;
};

}  // namespace weft::inline v1::detail
