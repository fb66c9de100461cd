#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include "weft/core/huge_pages.hpp"
#include "weft/core/tensor.hpp"
#include "weft/cpu/fork_join_pool.hpp"
#include "weft/cpu/isa.hpp"
#include "weft/ops/reference.hpp"

namespace weft::inline v1 {

struct CpuOptions {
  /// With the calling thread. Ignored when there is a `pool`.
  int threads = 1;
  /// Caps the instruction set, as the environment variable `WEFT_ISA` does.
  std::optional<Isa> max_isa{};
  std::shared_ptr<ThreadPool> pool{};
  /// For packed weights, scratch and arenas.
  std::shared_ptr<Allocator> allocator{};
};

/// The CPU backend: a shared handle to an instruction set, threads and an allocator. Threads may share one.
class Cpu {
 public:
  static constexpr std::string_view name = "cpu";
  static constexpr int max_threads = 1024;

  template <class T>
  using View = TensorView<T>;

  Cpu() : Cpu(CpuOptions{}) {}

  explicit Cpu(const CpuOptions& options)
      : isa_(available_isas().back()),
        threads_(options.pool ? options.pool->size() : options.threads),
        pool_(options.pool),
        allocator_(options.allocator ? options.allocator : std::make_shared<detail::HugePageAllocator>()) {
    detail::require(threads_ >= 1 && threads_ <= max_threads, "Cpu: threads is ", threads_,
                    ", expected 1 to ", max_threads);
    if (options.max_isa)
      isa_ = std::min(isa_, detail::isa_ladder[detail::isa_level(to_string(*options.max_isa), "max_isa")]);
    if (threads_ > 1 && !pool_) pool_ = std::make_shared<detail::ForkJoinPool>(threads_);
  }

  Isa isa() const { return isa_; }
  int threads() const { return threads_; }
  /// Null for one thread, unless you supplied a pool.
  const std::shared_ptr<ThreadPool>& pool() const { return pool_; }
  const std::shared_ptr<Allocator>& allocator() const { return allocator_; }

 private:
  Isa isa_;
  int threads_;
  std::shared_ptr<ThreadPool> pool_;
  std::shared_ptr<Allocator> allocator_;
};

namespace detail {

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

}  // namespace detail
}  // namespace weft::inline v1
