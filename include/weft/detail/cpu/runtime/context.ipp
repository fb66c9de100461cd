#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <optional>

#include "weft/cpu/context.hpp"
#include "weft/detail/core/huge_pages.hpp"
#include "weft/detail/cpu/runtime/balance.hpp"

#if WEFT_THREADS
#include "weft/detail/cpu/runtime/fork_join_pool.hpp"
#endif

namespace weft::inline v1 {

namespace detail {

/// One of so many equal parts of a range.
inline IndexRange part_of(IndexRange whole, Index part, Index parts) {
  return {whole.first + whole.size() * part / parts, whole.first + whole.size() * (part + 1) / parts};
}

WEFT_BODY void Team::share(Index count, Index grain, Body body) const {
  constexpr Index most_ranges_per_worker = 4;  // so that a worker can relieve one that is held up
  const Index ranges_per_worker = std::min(count / grain / workers, most_ranges_per_worker);
  const Index ranges = ranges_per_worker > 0 ? ranges_per_worker * workers : count / grain;

  std::unique_lock<Mutex> owner;
  if (balance != nullptr && ranges_per_worker > 0 && count > workers)
    owner = std::unique_lock(balance->owner, std::try_to_lock);
  Balance* const borders = owner ? &balance->balance : nullptr;
  const bool is_timed = borders != nullptr && borders->wants_timing(count);

  const bool flushes = FlushDenormals::is_on();
  pool->run(ranges, [=](std::size_t index, int worker) {
    const auto range = static_cast<Index>(index);
    IndexRange items = part_of({0, count}, range, ranges);
    if (borders != nullptr) {
      const auto home = static_cast<int>(range / ranges_per_worker);
      items = part_of({borders->border(home, count), borders->border(home + 1, count)},
                      range % ranges_per_worker, ranges_per_worker);
    }
    if (items.size() == 0) return;
    const FlushDenormals flush(flushes);
    if (!is_timed) return body(items.first, items.last, worker);
    const Balance::Clock::time_point start = Balance::Clock::now();
    body(items.first, items.last, worker);
    borders->note(worker, items.size(), Balance::Clock::now() - start);
  });
  if (is_timed) borders->learn();
}

#if WEFT_THREADS

/// Threads beyond the cores could only take turns, and a layer that is cut up for them repeats more work at
/// the cuts. So kernels then get a smaller pool, and the one that users see sleeps until they call it.
struct OwnPools {
  OwnPools(int threads, std::chrono::microseconds spin_time)
      : whole(threads, spin_time),
        team{std::min(threads, allowed_cores()), &whole, &balance},
        balance{Balance(team.workers)} {
    if (team.workers < threads) team.pool = &smaller.emplace(team.workers, spin_time);
  }

  ForkJoinPool whole;
  std::optional<ForkJoinPool> smaller;
  Team team;
  SharedBalance balance;
};

#endif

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
#if WEFT_THREADS
  const auto pools = std::make_shared<detail::OwnPools>(threads_, options.spin_time);
  pool_ = {pools, &pools->whole};
  team_ = pools->team;
#else
  detail::fail<Unsupported>("Cpu: threads is ", threads_, ", expected 1 on a system without threads");
#endif
}

}  // namespace weft::inline v1
