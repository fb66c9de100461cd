#pragma once

// A device may allow one buffer only a fraction of its memory. An arena that is larger is cut at each
// multiple of that limit. The blocks that a cut would go through all hold the byte at the cut, so no two of
// them are alive together, and they can all start one more part.

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <span>

#include "weft/detail/graph/memory/plan.hpp"
#include "weft/detail/graph/spaces.hpp"

namespace weft::inline v1::detail {

inline void split_arenas(MemoryPlan& plan, const Stage& stage, Infos infos,
                         std::span<const MemorySpace> spaces) {
  for (int space = 0; space < std::ssize(spaces); ++space) {
    MemoryPlan::Arena& arena = plan.arenas[space];
    const std::size_t limit =
        std::max(spaces[space].max_allocation_bytes() / cache_line * cache_line, cache_line);
    if (arena.bytes <= limit) continue;
    plan.arena_parts.resize(stage.tensors.size());
    arena.parts.resize(2 * (arena.bytes / limit + 1));
    for (int block = 0; block < std::ssize(stage.tensors); ++block) {
      const ScheduledTensor& tensor = stage.tensors[block];
      if (tensor.space != space || !tensor.in_arena() || plan.places[block].block != block) continue;
      const std::size_t bytes = std::max<std::size_t>(infos[block].bytes(), 1);
      std::size_t& offset = plan.arena_offsets[block];
      const bool is_cut = offset % limit + bytes > limit;
      const std::size_t part = plan.arena_parts[block] = 2 * (offset / limit) + (is_cut ? 1 : 0);
      offset = is_cut ? 0 : offset % limit;
      arena.parts[part] = std::max(arena.parts[part], offset + bytes);
    }
    arena.bytes = std::accumulate(arena.parts.begin(), arena.parts.end(), std::size_t{0});
  }
}

}  // namespace weft::inline v1::detail
