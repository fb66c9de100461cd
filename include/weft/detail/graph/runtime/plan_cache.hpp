#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "weft/detail/graph/memory/split_arenas.hpp"
#include "weft/detail/graph/runtime/bound_plan.hpp"

namespace weft::inline v1::detail {

/// The recent plans of one stage of one execution. A plan is known by the shapes and sizes that arrive at the
/// stage.
class PlanCache {
 public:
  PlanCache(const Schedule& schedule, std::size_t stage)
      : schedule_(schedule), stage_(schedule.stages[stage]), model_(schedule.example_plans[stage]) {}

  /// The plan that `select` last gave.
  BoundPlan& current() const { return *entries_[current_].plan; }

  /// With false, later plans run each layer by itself, so that all results can be seen.
  void allow_merging(bool allowed) { merges_ = allowed && schedule_.may_merge(); }

  /// `before_planning` is called if the sizes are new.
  BoundPlan& select(std::span<const Location> slots, std::span<const Storage> arenas,
                    FunctionRef<void()> before_planning) {
    spell_key(slots);
    // A loop meets its sizes in the same order each time, so the search starts from the last one.
    std::size_t tried = 0;
    for (; tried < entries_.size() && !entries_[current_].is_for(key_); ++tried)
      current_ = (current_ + 1) % entries_.size();
    if (tried < entries_.size() && tried > 0) entries_[current_].has_recurred = true;
    if (tried == entries_.size()) {
      const Span span(SpanLayer::runtime, SpanPhase::compilation, "plan");
      before_planning();
      plan(slots, arenas);
    }
    entries_[current_].last_use = ++uses_;
    return current();
  }

 private:
  struct Entry {
    std::unique_ptr<BoundPlan> plan;
    std::optional<std::string> key{};
    std::uint64_t last_use = 0;
    /// Whether its sizes have come back after others.
    bool has_recurred = false;

    bool is_for(const std::string& wanted) const { return key == wanted; }
  };

  void spell_key(std::span<const Location> slots) {
    key_.assign(1, static_cast<char>(merges_));
    for (const int tensor : stage_.arriving) {
      const Shape& shape = slots[stage_.tensors[tensor].slot].handle.info.shape;
      key_ += static_cast<char>(shape.rank());
      key_.append(reinterpret_cast<const char*>(shape.begin()), shape.rank() * sizeof(Index));
    }
    for (const int tensor : stage_.arriving_sizes) {
      const TensorHandle& sizes = slots[stage_.tensors[tensor].slot].handle;
      // A longer list is refused when the stage is planned.
      const bool is_list = sizes.info.shape.size() > 0 && sizes.info.shape.size() <= longest_sizes;
      if (is_list) key_.append(reinterpret_cast<const char*>(sizes.host_data()), sizes.info.bytes());
    }
  }

  /// Small stages keep more plans, so that a loop whose bounds change in each turn finds them all again.
  bool has_room() const {
    constexpr std::size_t fewest = 16;
    constexpr std::size_t most = 256;
    constexpr std::size_t most_steps = 2048;
    constexpr std::size_t most_value_bytes = 1 << 20;
    std::size_t value_bytes = 0;
    for (const Entry& entry : entries_) value_bytes += entry.plan->value_bytes();
    const std::size_t count = entries_.size();
    return count < fewest ||
           (count < most && count * stage_.steps.size() < most_steps && value_bytes < most_value_bytes);
  }

  /// Sizes that never come back would push out all those that do. So once the cache is full, new sizes take
  /// the place of the last plan if that was new too, whose kernels are also still in the processor's cache.
  /// Sizes that were dropped lately take that of the oldest plan.
  std::size_t choose_entry(bool recurs) {
    if (!entries_.empty() && !entries_[current_].key) return current_;
    if (has_room()) {
      entries_.push_back({std::make_unique<BoundPlan>(schedule_, stage_)});
      return entries_.size() - 1;
    }
    if (!recurs && !entries_[current_].has_recurred) return current_;
    const auto is_older = [](const Entry& left, const Entry& right) {
      return left.last_use < right.last_use;
    };
    return std::min_element(entries_.begin(), entries_.end(), is_older) - entries_.begin();
  }

  /// An entry whose planning fails is left without a key.
  void plan(std::span<const Location> slots, std::span<const Storage> arenas) {
    const std::hash<std::string> hash;
    const bool recurs = std::find(dropped_.begin(), dropped_.end(), hash(key_)) != dropped_.end();
    current_ = choose_entry(recurs);
    Entry& entry = entries_[current_];
    if (entry.key) dropped_[drops_++ % dropped_.size()] = hash(*entry.key);
    entry.key.reset();
    entry.has_recurred = recurs;
    entry.last_use = 0;
    entry.plan->unbind();
    entry.plan->infer(slots);
    std::optional<MemoryPlan> memory =
        adapt_memory_plan(model_, stage_, entry.plan->shapes(), arenas, merges_);
    if (!memory)
      memory = model_ =
          plan_memory(stage_, entry.plan->shapes(), arenas.size(), schedule_.options.optimize, merges_);
    split_arenas(*memory, stage_, entry.plan->shapes().infos, schedule_.spaces);
    check_arena_limit(memory->arena_bytes());
    entry.plan->plan_kernels(*std::move(memory));
    entry.key = key_;
  }

  const Schedule& schedule_;
  const Stage& stage_;
  /// The last layout that was worked out in full.
  MemoryPlan model_;
  bool merges_ = schedule_.may_merge();
  std::vector<Entry> entries_;
  std::size_t current_ = 0;
  std::uint64_t uses_ = 0;
  std::string key_;
  /// The hashes of the keys that were dropped last.
  std::array<std::size_t, 16> dropped_{};
  std::size_t drops_ = 0;
};

}  // namespace weft::inline v1::detail
