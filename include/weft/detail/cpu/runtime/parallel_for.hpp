#pragma once

#include <algorithm>

#include "weft/cpu/context.hpp"

namespace weft::inline v1::detail {

/// Splits `count` items into ranges of at least `grain`, and calls `body(first, last, worker)` on each.
/// `worker`, below `workers_of(cpu)`, selects a thread's scratch. A grain should be a few microseconds of
/// work: with fewer than two, the calling thread does everything in one call.
template <class Body>
void parallel_for(const Cpu& cpu, Index count, Index grain, const Body& body) {
  if (count <= 0) return;
  const Index least = shares_all_work ? 1 : std::max<Index>(grain, 1);
  if (workers_of(cpu) == 1 || count < 2 * least) return body(Index{0}, count, 0);
  team_of(cpu).share(count, least, body);
}

}  // namespace weft::inline v1::detail
