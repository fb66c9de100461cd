#pragma once

#include <algorithm>

#include "weft/cpu/context.hpp"

namespace weft::inline v1::detail {

/// Splits `count` items into ranges of at least `grain`, and calls `body(first, last, worker)` on each.
/// `worker`, below `cpu.threads()`, selects a thread's scratch. A grain should be a few microseconds of
/// work: with fewer than two, the calling thread does everything in one call.
template <class Body>
void parallel_for(const Cpu& cpu, Index count, Index grain, const Body& body) {
  constexpr Index ranges_per_thread = 4;  // so that a fast core can relieve a slow one
  if (count <= 0) return;
  if (cpu.threads() == 1 || count < 2 * std::max<Index>(grain, 1)) return body(Index{0}, count, 0);
  Index ranges = std::min(count / std::max<Index>(grain, 1), ranges_per_thread * cpu.threads());
  if (ranges > cpu.threads()) ranges -= ranges % cpu.threads();
  cpu.pool()->run(ranges, [&](std::size_t index, int worker) {
    const auto range = static_cast<Index>(index);
    body(count * range / ranges, count * (range + 1) / ranges, worker);
  });
}

}  // namespace weft::inline v1::detail
