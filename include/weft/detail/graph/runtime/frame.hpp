#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "weft/detail/graph/control_flow.hpp"
#include "weft/detail/graph/runtime/plan_cache.hpp"

namespace weft::inline v1::detail {

/// What one execution owns: the plans of each stage, the memory that they share, and the shape and address of
/// each slot. A stage is run by `enter`, then `move` for any port whose shape that has decided, `bind` and
/// `run`.
class Frame {
 public:
  explicit Frame(std::shared_ptr<const Schedule> schedule)
      : schedule_(std::move(schedule)),
        shared_{std::vector<Storage>(schedule_->spaces.size())},
        carried_(schedule_->slots.size()),
        arena_places_(schedule_->slots.size()) {
    for (const Slot& slot : schedule_->slots)
      slots_.push_back({schedule_->spaces[slot.space].device.get(), {slot.info}});
    for (std::size_t stage = 0; stage < schedule_->stages.size(); ++stage)
      caches_.emplace_back(*schedule_, stage);
  }

  const Schedule& schedule() const { return *schedule_; }
  const Storage& host_arena() const { return shared_.arenas[host_space]; }
  std::size_t arena_bytes() const { return arena_bytes_; }
  std::size_t scratch_bytes() const { return shared_.scratch.capacity(); }
  /// The plan with which a stage was last entered.
  const BoundPlan& plan(std::size_t stage) const { return caches_[stage].current(); }

  const Location& location(int slot) const { return slots_[slot]; }
  void reshape(int slot, const Shape& shape) { slots_[slot].handle.info.shape = shape; }

  /// Puts a slot's tensor, and all that shares its block, in memory of the same space.
  void move(int slot, void* memory, std::size_t offset = 0) {
    slots_[slot].handle.memory = memory;
    slots_[slot].handle.offset = offset;
  }

  void move_to_arena(int output) {
    const auto [part, offset] = arena_places_[output];
    move(output, shared_.arena(schedule_->slots[output].space, part).memory(), offset);
  }

  /// Finds or makes the plan for what is in the slots, takes its memory, and tells the slots what the stage
  /// gives.
  void enter(std::size_t stage, FunctionRef<void()> before_planning) {
    const BoundPlan& plan = caches_[stage].select(slots_, shared_.arenas, before_planning);
    if (stage == 0) arena_bytes_ = own_bytes_ = 0;
    arena_bytes_ = std::max(arena_bytes_, plan.memory().arena_bytes());
    charge(usage_ != nullptr ? plan.scratch_bytes() + plan.value_bytes() : 0);
    for (std::size_t space = 0; space < shared_.arenas.size(); ++space) {
      const MemoryPlan::Arena& arena = plan.memory().arenas[space];
      if (arena.blocks > 0 && arena.parts.empty()) reserve(shared_.arenas[space], space, arena.bytes);
      for (std::size_t part = 0; part < arena.parts.size(); ++part) {
        if (arena.parts[part] > 0) reserve(shared_.arena(space, part), space, arena.parts[part]);
      }
    }
    if (plan.scratch_bytes() > 0) reserve(shared_.scratch, host_space, plan.scratch_bytes());

    for (const int tensor : plan.stage().leaving) publish(plan, tensor);
  }

  /// Counts memory beside the arenas against the limit, before it is taken.
  void charge(std::size_t bytes) {
    check_arena_limit(arena_bytes_ + (own_bytes_ += bytes));
    if (usage_ != nullptr) usage_->grow(counted_bytes_, arena_bytes_ + own_bytes_);
  }

  void allow_merging(bool allowed) {
    for (PlanCache& cache : caches_) cache.allow_merging(allowed);
  }

  /// For the frame of a subgraph.
  void count_against(NestedUsage& usage) { usage_ = &usage; }

  void bind(std::size_t stage) { caches_[stage].current().bind(shared_, slots_); }

  void run(std::size_t stage, NestedUsage& usage) {
    const BoundPlan& current = plan(stage);
    for (const Turn* const turn : current.running_turns()) turn->run();
    const std::vector<Step>& steps = current.stage().steps;
    std::size_t first = steps.size();
    while (first > 0 && steps[first - 1].kind == Step::Kind::control) --first;
    for (; first < steps.size(); ++first) run_control(current, steps[first], usage);
  }

  void run_control(const BoundPlan& plan, const Step& step, NestedUsage& usage) {
    std::unique_ptr<ControlRunner>& runner = runners_[&step];
    const ControlParams& params = *control_of(*step.layer);
    if (!runner) runner = params.start(params, step.subgraphs);
    operands_.clear();
    for (const int input : step.inputs) operands_.emplace_back(plan.handle(input).host_view());
    for (std::size_t index = 0; const AnyConstView& result : runner->run(operands_, usage)) {
      const int slot = plan.stage().tensors[step.outputs[index++]].slot;
      reshape(slot, result.shape());
      move(slot, const_cast<void*>(result.data()));
    }
  }

  /// Where a step has left one of its results.
  Location result(const BoundPlan& plan, const Step& step, int tensor) const {
    const ScheduledTensor& known = plan.stage().tensors[tensor];
    if (step.kind == Step::Kind::control) return slots_[known.slot];
    return {schedule_->spaces[known.space].device.get(), plan.handle(tensor)};
  }

 private:
  struct ArenaPlace {
    std::size_t part = 0;
    std::size_t offset = 0;
  };

  void reserve(Storage& storage, std::size_t space, std::size_t bytes) {
    if (storage.memory() != nullptr && bytes <= storage.capacity()) return;
    ++shared_.moves;
    storage.reserve(schedule_->spaces[space], bytes);
  }

  void publish(const BoundPlan& plan, int tensor) {
    const ScheduledTensor& known = plan.stage().tensors[tensor];
    const TensorInfo& info = plan.shapes().infos[tensor];
    reshape(known.slot, info.shape);
    if (known.role == ScheduledTensor::Role::planned) move(known.slot, plan.planned_value(tensor));
    if (known.role == ScheduledTensor::Role::output)
      arena_places_[known.slot] = {plan.memory().part_of(tensor), plan.memory().arena_offsets[tensor]};
    if (known.role != ScheduledTensor::Role::carried) return;
    charge(info.bytes());
    move(known.slot, carried_[known.slot].reserve(schedule_->spaces[known.space], info.bytes()));
  }

  std::shared_ptr<const Schedule> schedule_;
  SharedMemory shared_;
  std::vector<PlanCache> caches_;
  std::size_t arena_bytes_ = 0;
  std::size_t own_bytes_ = 0;
  NestedUsage* usage_ = nullptr;
  std::size_t counted_bytes_ = 0;
  /// By slot.
  std::vector<Location> slots_;
  std::vector<Storage> carried_;
  std::vector<ArenaPlace> arena_places_;
  std::map<const Step*, std::unique_ptr<ControlRunner>> runners_;
  std::vector<AnyConstView> operands_;
};

}  // namespace weft::inline v1::detail
