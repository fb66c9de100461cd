#pragma once

// Offsets for blocks of known lifetimes, such that blocks alive together never overlap. The best layout is
// NP-hard to find. A greedy one, largest block first, usually meets the lower bound; where it does not, the
// blocks that stick out count as larger in the order of the next try.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <random>
#include <utility>
#include <vector>

#include "weft/detail/graph/memory/placement.hpp"

namespace weft::inline v1::detail {

/// Pairs of blocks that are alive together, the lower one first, in an order in which every block is settled
/// before any that lies on it. Blocks of any other sizes can be stacked in the same way, in linear time.
using Stacking = std::vector<std::pair<int, int>>;

struct ArenaLayout {
  std::vector<std::size_t> offsets{};
  std::size_t bytes = 0;
  /// Null for a very wide graph.
  std::shared_ptr<const Stacking> stacking{};
};

/// The positions of the keys, from that of the least.
inline std::vector<int> ascending(const std::vector<double>& keys) {
  std::vector<int> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](int left, int right) { return keys[left] < keys[right]; });
  return order;
}

/// Goes through time, calling `end(block)` and `start(block)`. `alive` maps each last step to its blocks.
template <class Start, class End>
void sweep(const std::vector<Lifetime>& blocks, const Start& start, const End& end) {
  std::vector<double> starts;
  for (const Lifetime& block : blocks) starts.push_back(block.first);
  std::multimap<int, int> alive;
  for (const int block : ascending(starts)) {
    for (; !alive.empty() && alive.begin()->first < blocks[block].first; alive.erase(alive.begin())) {
      end(alive.begin()->second);
    }
    start(block, alive);
    alive.emplace(blocks[block].last, block);
  }
}

/// The largest sum of blocks alive at once, which no layout can beat.
inline std::size_t peak_bytes(const std::vector<Lifetime>& blocks) {
  int steps = 0;
  for (const Lifetime& block : blocks) steps = std::max(steps, block.last + 1);
  std::vector<std::size_t> changes(steps + 1);
  for (const Lifetime& block : blocks) {
    changes[block.first] += block.bytes;
    changes[block.last + 1] -= block.bytes;
  }
  std::size_t sum = 0;
  std::size_t peak = 0;
  for (const std::size_t change : changes) peak = std::max(peak, sum += change);
  return peak;
}

/// For each block, the others that are alive with it. Nothing if listing them would take quadratic time.
inline std::optional<std::vector<std::vector<int>>> find_rivals(const std::vector<Lifetime>& blocks) {
  constexpr std::size_t pairs_per_block = 64;
  std::vector<std::vector<int>> rivals(blocks.size());
  std::size_t pairs = 0;
  const auto meet = [&](int block, const std::multimap<int, int>& alive) {
    pairs += alive.size();
    if (pairs > pairs_per_block * blocks.size()) return;
    for (const auto& [last, other] : alive) {
      rivals[block].push_back(other);
      rivals[other].push_back(block);
    }
  };
  sweep(blocks, meet, [](int /*block*/) {});
  if (pairs > pairs_per_block * blocks.size()) return std::nullopt;
  return rivals;
}

/// Gives each block in turn the lowest offset that its rivals leave free.
inline ArenaLayout lowest_fit(const std::vector<Lifetime>& blocks,
                              const std::vector<std::vector<int>>& rivals, const std::vector<int>& order) {
  ArenaLayout layout{std::vector<std::size_t>(blocks.size())};
  std::vector<bool> placed(blocks.size());
  std::vector<std::pair<std::size_t, std::size_t>> taken;
  for (const int block : order) {
    taken.clear();
    for (const int rival : rivals[block]) {
      if (placed[rival])
        taken.emplace_back(layout.offsets[rival], layout.offsets[rival] + blocks[rival].bytes);
    }
    std::sort(taken.begin(), taken.end());
    std::size_t& offset = layout.offsets[block];
    for (const auto& [begin, end] : taken) {
      if (begin < offset + blocks[block].bytes) offset = std::max(offset, end);
    }
    placed[block] = true;
    layout.bytes = std::max(layout.bytes, offset + blocks[block].bytes);
  }
  return layout;
}

/// For very wide graphs: each block takes the smallest hole that an earlier one left, or else new memory.
inline ArenaLayout reuse_holes(const std::vector<Lifetime>& blocks) {
  ArenaLayout layout{std::vector<std::size_t>(blocks.size())};
  std::multimap<std::size_t, std::size_t> holes;
  const auto take = [&](int block, const auto& /*alive*/) {
    const std::size_t bytes = blocks[block].bytes;
    const auto hole = holes.lower_bound(bytes);
    if (hole == holes.end()) {
      layout.offsets[block] = std::exchange(layout.bytes, layout.bytes + bytes);
      return;
    }
    layout.offsets[block] = hole->second;
    if (hole->first > bytes) holes.emplace(hole->first - bytes, hole->second + bytes);
    holes.erase(hole);
  };
  sweep(blocks, take, [&](int block) { holes.emplace(blocks[block].bytes, layout.offsets[block]); });
  return layout;
}

inline Stacking stacking_of(const ArenaLayout& layout, const std::vector<std::vector<int>>& rivals) {
  std::vector<bool> is_lower(rivals.size());
  Stacking stacking;
  for (const int block : ascending({layout.offsets.begin(), layout.offsets.end()})) {
    for (const int rival : rivals[block]) {
      if (is_lower[rival]) stacking.emplace_back(rival, block);
    }
    is_lower[block] = true;
  }
  return stacking;
}

/// Lays out blocks that have the lifetimes of an earlier layout's, and other sizes.
inline ArenaLayout restack(const std::vector<Lifetime>& blocks,
                           const std::shared_ptr<const Stacking>& stacking) {
  ArenaLayout layout{.offsets = std::vector<std::size_t>(blocks.size()), .stacking = stacking};
  for (const auto& [lower, upper] : *stacking)
    layout.offsets[upper] = std::max(layout.offsets[upper], layout.offsets[lower] + blocks[lower].bytes);
  for (std::size_t block = 0; block < blocks.size(); ++block)
    layout.bytes = std::max(layout.bytes, layout.offsets[block] + blocks[block].bytes);
  return layout;
}

inline ArenaLayout lay_out(const std::vector<Lifetime>& blocks) {
  constexpr std::size_t least_tries = 16;
  constexpr std::size_t most_placements = 4096;  // about a millisecond
  constexpr std::size_t tolerated_share = 50;    // of the lower bound: 2%
  const auto rivals = find_rivals(blocks);
  if (!rivals) return reuse_holes(blocks);
  const std::size_t peak = peak_bytes(blocks);
  const std::size_t goal = peak + peak / tolerated_share;
  std::vector<double> ranks;
  for (const Lifetime& block : blocks) ranks.push_back(-static_cast<double>(block.bytes));
  ArenaLayout best{.bytes = SIZE_MAX};
  std::minstd_rand random;  // so that the orders do not go round in a circle
  const auto boost = [&] { return 1 + 2 * static_cast<double>(random()) / std::minstd_rand::max(); };
  for (std::size_t tries = 0;
       best.bytes > goal && (tries < least_tries || tries * blocks.size() < most_placements); ++tries) {
    ArenaLayout layout = lowest_fit(blocks, *rivals, ascending(ranks));
    for (std::size_t block = 0; block < blocks.size(); ++block) {
      if (layout.offsets[block] + blocks[block].bytes > goal) ranks[block] *= boost();
    }
    if (layout.bytes < best.bytes) best = std::move(layout);
  }
  best.stacking = std::make_shared<const Stacking>(stacking_of(best, *rivals));
  return best;
}

}  // namespace weft::inline v1::detail
