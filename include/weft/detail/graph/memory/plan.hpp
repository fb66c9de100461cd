#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "weft/detail/graph/memory/alias_reshapes.hpp"
#include "weft/detail/graph/memory/arena.hpp"
#include "weft/detail/graph/memory/run_in_place.hpp"
#include "weft/detail/graph/memory/write_into_concatenation.hpp"

namespace weft::inline v1::detail {

/// Where each tensor of a schedule lies, for one set of input shapes.
struct MemoryPlan {
  /// By tensor.
  std::vector<TensorInfo> infos{};
  std::vector<Place> places{};
  /// By block, for those in an arena.
  std::vector<std::size_t> arena_offsets{};
  /// By step.
  std::vector<bool> skipped{};
  /// By space.
  std::vector<std::size_t> arenas{};
  /// The largest sum of tensors alive at once, with each counted in whole cache lines and no more shared than
  /// a reshape's.
  std::size_t live_bytes = 0;

  std::size_t arena_bytes() const { return std::accumulate(arenas.begin(), arenas.end(), std::size_t{0}); }
};

using SharingRule = void (*)(Placement&, int step);

inline Placement place_tensors(const Schedule& schedule, Infos infos, const std::vector<SharingRule>& rules) {
  Placement placement(schedule, infos);
  for (int step = 0; step < std::ssize(schedule.steps) && schedule.options.optimize; ++step) {
    for (const SharingRule rule : rules) rule(placement, step);
  }
  return placement;
}

/// The blocks that one space's arena holds.
struct ArenaBlocks {
  std::vector<int> ids;
  std::vector<Lifetime> lifetimes;

  ArenaBlocks(const Placement& placement, int space) {
    const std::vector<ScheduledTensor>& tensors = placement.schedule().tensors;
    for (int id = 0; id < std::ssize(tensors); ++id) {
      if (tensors[id].space != space || !tensors[id].in_arena() || placement.place(id).block != id) continue;
      ids.push_back(id);
      Lifetime& lifetime = lifetimes.emplace_back(placement.lifetime(id));
      lifetime.bytes = round_up(lifetime.bytes, cache_line);
    }
  }
};

inline MemoryPlan lay_out(const Placement& placement) {
  const Schedule& schedule = placement.schedule();
  MemoryPlan plan{.arena_offsets = std::vector<std::size_t>(schedule.tensors.size()),
                  .skipped = placement.skipped()};
  for (int tensor = 0; tensor < std::ssize(schedule.tensors); ++tensor)
    plan.places.push_back(placement.place(tensor));
  for (int space = 0; space < std::ssize(schedule.spaces); ++space) {
    const ArenaBlocks blocks(placement, space);
    const ArenaLayout layout = lay_out(blocks.lifetimes);
    for (std::size_t index = 0; index < blocks.ids.size(); ++index) {
      plan.arena_offsets[blocks.ids[index]] = layout.offsets[index];
    }
    plan.arenas.push_back(layout.bytes);
  }
  return plan;
}

inline void check_arena_limit(const Schedule& schedule, const MemoryPlan& plan) {
  std::uint64_t bytes = plan.arena_bytes();
  for (const int variable : schedule.variables) bytes += plan.infos[variable].bytes();
  require<ResourceError>(bytes <= limits().arena_bytes, "the network needs ", bytes,
                         " bytes for its tensors, past the arena limit of ", limits().arena_bytes);
}

/// Plans for the shapes of `graph`, which is the schedule's or a resized copy. Sharing memory saves copies,
/// but makes a block live as long as all of its tenants, so it is given up where the arena would pay for it.
inline MemoryPlan plan_memory(const Schedule& schedule, const Graph& graph) {
  constexpr double tolerated_growth = 1.1;
  std::vector<TensorInfo> infos;
  for (const ScheduledTensor& tensor : schedule.tensors) infos.push_back(graph.info(tensor.value));
  const Placement plain = place_tensors(schedule, infos, {alias_reshape});
  std::size_t live_bytes = 0;
  for (int space = 0; space < std::ssize(schedule.spaces); ++space) {
    live_bytes += peak_bytes(ArenaBlocks(plain, space).lifetimes);
  }
  MemoryPlan plan = lay_out(place_tensors(
      schedule, infos, {alias_reshape, run_in_place, write_into_concatenation, read_from_split}));
  const auto try_instead = [&](const std::vector<SharingRule>& rules) {
    if (static_cast<double>(plan.arena_bytes()) <= tolerated_growth * static_cast<double>(live_bytes)) return;
    MemoryPlan other = lay_out(place_tensors(schedule, infos, rules));
    if (other.arena_bytes() < plan.arena_bytes()) plan = std::move(other);
  };
  try_instead({alias_reshape, run_in_place});
  try_instead({alias_reshape});
  plan.infos = std::move(infos);
  plan.live_bytes = live_bytes;
  check_arena_limit(schedule, plan);
  return plan;
}

}  // namespace weft::inline v1::detail
