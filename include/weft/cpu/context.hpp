#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include "weft/core/tensor.hpp"
#include "weft/cpu/isa.hpp"
#include "weft/cpu/thread_pool.hpp"
#include "weft/detail/cpu/runtime/flush_denormals.hpp"
#include "weft/detail/cpu/runtime/team.hpp"
#include "weft/ops/reference.hpp"

namespace weft::inline v1 {

struct CpuOptions {
  /// With the calling thread. Ignored when there is a `pool`. `available_threads()` gives the most that help,
  /// and kernels use no more of them than the calling thread has cores.
  int threads = 1;
  /// Caps the instruction set, as the environment variable `WEFT_ISA` does.
  std::optional<Isa> max_isa{};
  std::shared_ptr<ThreadPool> pool{};
  /// For packed weights, scratch and arenas.
  std::shared_ptr<Allocator> allocator{};
  /// How long a thread looks for the next job before it sleeps. Ignored when there is a `pool`.
  std::chrono::microseconds spin_time{500};
  /// Whether kernels take denormal floats as 0, which on many processors is much faster. Each thread has its
  /// own mode back when a kernel returns.
  bool flush_denormals = false;
};

/// The CPU backend: a shared handle to an instruction set, threads and an allocator. Threads may share one.
class Cpu {
 public:
  static constexpr std::string_view name = "cpu";
  static constexpr int max_threads = 1024;

  template <class T>
  using View = TensorView<T>;

  Cpu() : Cpu(CpuOptions{}) {}

  /// Raises a `ResourceError` if a thread cannot start.
  explicit Cpu(const CpuOptions& options);

  Isa isa() const { return detail::best_isa(processor_.features); }
  int threads() const { return threads_; }
  /// Null for one thread, unless you supplied a pool.
  const std::shared_ptr<ThreadPool>& pool() const { return pool_; }
  const std::shared_ptr<Allocator>& allocator() const { return allocator_; }
  bool flushes_denormals() const { return flushes_denormals_; }

 private:
  friend const detail::Processor& processor_of(const Cpu& cpu) { return cpu.processor_; }
  friend detail::Features features_of(const Cpu& cpu) { return cpu.processor_.features; }
  friend const detail::Team& team_of(const Cpu& cpu) { return cpu.team_; }
  friend int workers_of(const Cpu& cpu) { return cpu.team_.workers; }

  detail::Processor processor_;
  int threads_;
  bool flushes_denormals_;
  std::shared_ptr<ThreadPool> pool_;
  detail::Team team_;
  std::shared_ptr<Allocator> allocator_;
};

template <>
struct detail::RunMode<Cpu> : FlushDenormals {
  explicit RunMode(const Cpu& cpu) : FlushDenormals(cpu.flushes_denormals()) {}
};

}  // namespace weft::inline v1

#if WEFT_HEADER_ONLY
#include "weft/detail/cpu/runtime/context.ipp"
#endif
