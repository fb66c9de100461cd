#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "weft/detail/graph/memory/alias_reshapes.hpp"
#include "weft/detail/graph/memory/arena.hpp"
#include "weft/detail/graph/memory/interleave_channels.hpp"
#include "weft/detail/graph/memory/merge_steps.hpp"
#include "weft/detail/graph/memory/relay_steps.hpp"
#include "weft/detail/graph/memory/run_in_place.hpp"
#include "weft/detail/graph/memory/update_in_place.hpp"
#include "weft/detail/graph/memory/write_into_concatenation.hpp"

namespace weft::inline v1::detail {

/// How far tensors share memory. Each level adds rules to the one before.
enum class Sharing : std::uint8_t { none, reshapes, in_place, joins };

/// Where each tensor of a stage lies, for one set of shapes.
struct MemoryPlan {
  struct Arena {
    std::size_t blocks = 0;
    std::size_t bytes = 0;
    /// The largest sum of its blocks alive at once.
    std::size_t peak = 0;
    std::shared_ptr<const Stacking> stacking{};
    /// The bytes of each part, if `split_arenas` has split it.
    std::vector<std::size_t> parts{};
  };

  Sharing sharing = Sharing::none;
  /// By tensor.
  std::vector<Place> places{};
  /// By block, for those in an arena.
  std::vector<std::size_t> arena_offsets{};
  /// By block: the part from whose start its offset counts. Empty if no arena is split.
  std::vector<std::size_t> arena_parts{};
  /// By step.
  std::vector<char> skipped{};
  std::vector<Index> output_pitches{};
  /// In the order of their steps.
  std::vector<RelaySteps> relays{};
  Mergers mergers{};
  /// By step, whether it is skipped because another's kernel does its work.
  std::vector<char> is_merged{};
  /// By space.
  std::vector<Arena> arenas{};
  /// The largest sum of tensors alive at once, with each counted in whole cache lines and no more shared than
  /// a reshape's. Only `plan_memory` sets it.
  std::size_t live_bytes = 0;

  std::size_t part_of(int block) const { return arena_parts.empty() ? 0 : arena_parts[block]; }

  std::size_t arena_bytes() const {
    std::uint64_t sum = 0;
    for (const Arena& arena : arenas) sum += arena.bytes;
    return addressable(sum);
  }
};

/// How much larger than it need be an arena may be.
inline constexpr double tolerated_growth = 1.1;

inline Placement place_tensors(const Stage& stage, const StageShapes& shapes, Sharing sharing, bool merges) {
  Placement placement(stage, shapes);
  std::optional<StepMerger> merger;
  if (merges) merger.emplace(placement);
  for (int step = 0; step < std::ssize(stage.steps); ++step) {
    if (merger && merger->merge(step)) continue;
    if (sharing >= Sharing::reshapes) alias_reshape(placement, step);
    if (sharing >= Sharing::reshapes) update_variable_in_place(placement, step);
    if (sharing >= Sharing::in_place) run_in_place(placement, step);
    if (sharing >= Sharing::in_place) relay_map(placement, step);
    if (sharing >= Sharing::joins) relay_pooling(placement, step);
    if (sharing >= Sharing::joins) write_into_concatenation(placement, step);
    if (sharing >= Sharing::joins) interleave_channels(placement, step);
    if (sharing >= Sharing::joins) read_from_split(placement, step);
  }
  return placement;
}

/// The blocks that one space's arena holds.
struct ArenaBlocks {
  std::vector<int> ids;
  std::vector<Lifetime> lifetimes;

  ArenaBlocks(const Placement& placement, int space) {
    const std::vector<ScheduledTensor>& tensors = placement.stage().tensors;
    ids.reserve(tensors.size());
    lifetimes.reserve(tensors.size());
    for (int id = 0; id < std::ssize(tensors); ++id) {
      if (tensors[id].space != space || !tensors[id].in_arena() || placement.place(id).block != id) continue;
      ids.push_back(id);
      Lifetime& lifetime = lifetimes.emplace_back(placement.lifetime(id));
      lifetime.bytes = round_up(lifetime.bytes, cache_line);
    }
  }
};

/// `arrange(lifetimes, space)` lays out the blocks of one arena.
inline MemoryPlan lay_out(const Placement& placement, Sharing sharing, std::size_t spaces,
                          FunctionRef<ArenaLayout(const std::vector<Lifetime>&, int)> arrange) {
  const std::size_t tensors = placement.stage().tensors.size();
  MemoryPlan plan{.sharing = sharing,
                  .places = std::vector<Place>(tensors),
                  .arena_offsets = std::vector<std::size_t>(tensors),
                  .skipped = placement.skipped(),
                  .output_pitches = placement.output_pitches(),
                  .relays = placement.relays(),
                  .mergers = placement.mergers(),
                  .is_merged = placement.is_merged()};
  for (int tensor = 0; Place & place : plan.places) place = placement.place(tensor++);
  for (int space = 0; space < static_cast<int>(spaces); ++space) {
    const ArenaBlocks blocks(placement, space);
    const ArenaLayout layout = arrange(blocks.lifetimes, space);
    for (std::size_t index = 0; index < blocks.ids.size(); ++index) {
      // Layouts count in addresses. If one had wrapped around, it would first have put a block past the
      // limit.
      addressable(std::uint64_t{layout.offsets[index]} + blocks.lifetimes[index].bytes);
      plan.arena_offsets[blocks.ids[index]] = layout.offsets[index];
    }
    plan.arenas.push_back({blocks.ids.size(), layout.bytes, peak_bytes(blocks.lifetimes), layout.stacking});
  }
  return plan;
}

inline void check_arena_limit(std::uint64_t bytes) {
  require<ResourceError>(bytes <= limits().arena_bytes, "the network needs ", bytes,
                         " bytes for its tensors, past the arena limit of ", limits().arena_bytes);
}

/// Sharing memory saves copies, but makes a block live as long as all of its tenants, so it is given up where
/// the arena would pay for it. With `merges`, a device's kernels may do their neighbours' work.
inline MemoryPlan plan_memory(const Stage& stage, const StageShapes& shapes, std::size_t spaces, bool shares,
                              bool merges) {
  const auto plan_with = [&](Sharing sharing) {
    return lay_out(place_tensors(stage, shapes, sharing, merges), sharing, spaces,
                   [](const std::vector<Lifetime>& blocks, int /*space*/) { return lay_out(blocks); });
  };
  const Placement plain = place_tensors(stage, shapes, shares ? Sharing::reshapes : Sharing::none, merges);
  std::size_t live_bytes = 0;
  for (int space = 0; space < static_cast<int>(spaces); ++space)
    live_bytes += peak_bytes(ArenaBlocks(plain, space).lifetimes);

  MemoryPlan plan = plan_with(shares ? Sharing::joins : Sharing::none);
  for (const Sharing less : {Sharing::in_place, Sharing::reshapes}) {
    if (!shares ||
        static_cast<double>(plan.arena_bytes()) <= tolerated_growth * static_cast<double>(live_bytes))
      break;
    MemoryPlan other = plan_with(less);
    if (other.arena_bytes() < plan.arena_bytes()) plan = std::move(other);
  }
  plan.live_bytes = live_bytes;
  return plan;
}

/// The quick way to plan for new shapes: stacks the blocks as a `model` for other shapes did. That serves if
/// the same tensors share memory, and each arena is nearly as tight as the model's or fits what there is
/// already.
inline std::optional<MemoryPlan> adapt_memory_plan(const MemoryPlan& model, const Stage& stage,
                                                   const StageShapes& shapes, std::span<const Storage> arenas,
                                                   bool merges) {
  const Placement placement = place_tensors(stage, shapes, model.sharing, merges);
  const auto is_stacked = [](const MemoryPlan::Arena& arena) { return arena.stacking != nullptr; };
  if (placement.skipped() != model.skipped || placement.is_merged() != model.is_merged ||
      !std::all_of(model.arenas.begin(), model.arenas.end(), is_stacked))
    return std::nullopt;
  for (int tensor = 0; tensor < std::ssize(model.places); ++tensor) {
    if (placement.place(tensor).block != model.places[tensor].block) return std::nullopt;
  }
  MemoryPlan plan =
      lay_out(placement, model.sharing, arenas.size(), [&](const std::vector<Lifetime>& blocks, int space) {
        return restack(blocks, model.arenas[space].stacking);
      });
  const auto looseness = [](const MemoryPlan::Arena& arena) {
    return static_cast<double>(arena.bytes + 1) / static_cast<double>(arena.peak + 1);
  };
  for (std::size_t space = 0; space < arenas.size(); ++space) {
    const bool is_tight = looseness(plan.arenas[space]) <= tolerated_growth * looseness(model.arenas[space]);
    if (!is_tight && plan.arenas[space].bytes > arenas[space].capacity()) return std::nullopt;
  }
  return plan;
}

}  // namespace weft::inline v1::detail
