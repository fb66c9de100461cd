#pragma once

#include <algorithm>
#include <memory>
#include <optional>

#include "weft/cpu/context.hpp"
#include "weft/detail/core/huge_pages.hpp"
#include "weft/detail/cpu/runtime/fork_join_pool.hpp"

namespace weft::inline v1 {

WEFT_BODY void detail::Team::share(Index count, Index grain, Body body) const {
  constexpr Index ranges_per_worker = 4;  // so that a fast core can relieve a slow one
  Index ranges = std::min(count / grain, ranges_per_worker * workers);
  if (ranges > workers) ranges -= ranges % workers;
  const bool flushes = FlushDenormals::is_on();
  pool->run(ranges, [&](std::size_t index, int worker) {
    const FlushDenormals flush(flushes);
    const auto range = static_cast<Index>(index);
    body(count * range / ranges, count * (range + 1) / ranges, worker);
  });
}

namespace detail {

/// Threads beyond the cores could only take turns, and a layer that is cut up for them repeats more work at
/// the cuts. So kernels then get a smaller pool, and the one that users see sleeps until they call it.
struct OwnPools {
  OwnPools(int threads, std::chrono::microseconds spin_time)
      : whole(threads, spin_time), team{std::min(threads, allowed_cores()), &whole} {
    if (team.workers < threads) team.pool = &smaller.emplace(team.workers, spin_time);
  }

  ForkJoinPool whole;
  std::optional<ForkJoinPool> smaller;
  Team team;
};

}  // namespace detail

WEFT_COLD WEFT_BODY Cpu::Cpu(const CpuOptions& options)
    : processor_(detail::capped_processor(options.max_isa ? &*options.max_isa : nullptr)),
      threads_(options.pool ? options.pool->size() : options.threads),
      flushes_denormals_(options.flush_denormals),
      pool_(options.pool),
      team_{threads_, pool_.get()},
      allocator_(options.allocator ? options.allocator : std::make_shared<detail::HugePageAllocator>()) {
  detail::require(threads_ >= 1 && threads_ <= max_threads, "Cpu: threads is ", threads_, ", expected 1 to ",
                  max_threads);
  detail::require(options.spin_time.count() >= 0, "Cpu: spin_time is ", options.spin_time.count(),
                  " microseconds, expected at least 0");
  if (threads_ == 1 || pool_) return;
  const auto pools = std::make_shared<detail::OwnPools>(threads_, options.spin_time);
  pool_ = {pools, &pools->whole};
  team_ = pools->team;
}

}  // namespace weft::inline v1
