#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "weft/detail/graph/memory/plan.hpp"

namespace weft::inline v1::detail {

/// What one execution owns: arenas, one scratch, and a clone of each kernel that knows its tensors'
/// addresses. The order of calls is `adopt`, `move_block` for every input and variable, `bind`, and then any
/// number of runs.
class Frame {
 public:
  explicit Frame(std::shared_ptr<const Schedule> schedule)
      : schedule_(std::move(schedule)),
        arenas_(schedule_->spaces.size()),
        addresses_(schedule_->tensors.size()),
        kernels_(schedule_->steps.size()) {}

  const Schedule& schedule() const { return *schedule_; }
  const MemoryPlan& plan() const { return *plan_; }
  std::size_t scratch_bytes() const { return scratch_.size(); }

  /// Plans the kernels, and takes the memory. After a failure the frame is fit only to adopt again.
  void adopt(std::shared_ptr<const MemoryPlan> plan) {
    plan_ = std::move(plan);
    scratch_.reserve(plan_kernels(), schedule_->spaces[host_space].allocator);
    for (int tensor = 0; tensor < std::ssize(addresses_); ++tensor) {
      const ScheduledTensor& known = schedule_->tensors[tensor];
      if (known.in_arena())
        arenas_[known.space].reserve(schedule_->spaces[known.space], plan_->arenas[known.space]);
      addresses_[tensor] = known.in_arena() ? arena_address(tensor) : Address{known.memory.get()};
    }
    port_steps_.assign(addresses_.size(), {});
    for (int step = 0; step < std::ssize(kernels_); ++step) {
      note_ports(step, schedule_->steps[step].inputs);
      note_ports(step, schedule_->steps[step].outputs);
    }
    unbound_.assign(kernels_.size(), true);
  }

  /// Puts a port's tensor, and all that shares its block, in memory of the same space.
  void move_block(int port, void* memory, std::size_t offset = 0) {
    const Address address{memory, offset};
    if (std::exchange(addresses_[port], address) == address) return;
    for (const int step : port_steps_[port]) unbound_[step] = true;
  }

  void move_to_arena(int output) {
    move_block(output, arena_address(output).memory, arena_address(output).offset);
  }

  /// Tells the kernels of the blocks that have moved.
  void bind() {
    for (std::size_t step = 0; step < kernels_.size(); ++step) {
      if (!unbound_[step] || plan_->skipped[step]) continue;
      collect(schedule_->steps[step].inputs, input_handles_);
      collect(schedule_->steps[step].outputs, output_handles_);
      kernels_[step]->bind(input_handles_, output_handles_, scratch_.data());
      unbound_[step] = false;
    }
  }

  void run() {
    for (LayerKernel* const kernel : running_) kernel->run();
  }

  /// Null for a step that the plan skips.
  LayerKernel* kernel(std::size_t step) const {
    return plan_->skipped[step] ? nullptr : kernels_[step].get();
  }

  Location location(int tensor) const {
    const Place& place = plan_->places[tensor];
    const Address& block = addresses_[place.block];
    return {schedule_->space_of(tensor).device.get(),
            {plan_->infos[tensor], block.memory, block.offset + place.offset}};
  }

  const Storage& host_arena() const { return arenas_[host_space]; }

 private:
  struct Address {
    void* memory = nullptr;
    std::size_t offset = 0;

    bool operator==(const Address&) const = default;
  };

  Address arena_address(int block) const {
    return {arenas_[schedule_->tensors[block].space].memory(), plan_->arena_offsets[block]};
  }

  /// Returns the bytes of scratch that they need.
  std::size_t plan_kernels() {
    std::size_t scratch = 0;
    running_.clear();
    for (std::size_t position = 0; position < kernels_.size(); ++position) {
      const Step& step = schedule_->steps[position];
      if (plan_->skipped[position]) continue;
      if (!kernels_[position]) kernels_[position] = step.kernel->clone();
      scratch = std::max(scratch, kernels_[position]->plan(select(plan_->infos, step.inputs),
                                                           select(plan_->infos, step.outputs)));
      running_.push_back(kernels_[position].get());
    }
    require<ResourceError>(scratch <= limits().arena_bytes, "a layer needs ", scratch,
                           " bytes of scratch, past the arena limit of ", limits().arena_bytes);
    return scratch;
  }

  void note_ports(int step, const std::vector<int>& tensors) {
    for (const int tensor : tensors) {
      const int block = plan_->places[tensor].block;
      if (schedule_->tensors[block].role != ScheduledTensor::Role::temporary)
        port_steps_[block].push_back(step);
    }
  }

  void collect(const std::vector<int>& tensors, std::vector<TensorHandle>& handles) const {
    handles.clear();
    for (const int tensor : tensors) handles.push_back(location(tensor).handle);
  }

  std::shared_ptr<const Schedule> schedule_;
  std::shared_ptr<const MemoryPlan> plan_;
  std::vector<Storage> arenas_;
  Buffer scratch_;
  /// By block.
  std::vector<Address> addresses_;
  std::vector<std::vector<int>> port_steps_;
  /// By step.
  std::vector<std::unique_ptr<LayerKernel>> kernels_;
  std::vector<char> unbound_;
  std::vector<LayerKernel*> running_;
  std::vector<TensorHandle> input_handles_;
  std::vector<TensorHandle> output_handles_;
};

}  // namespace weft::inline v1::detail
