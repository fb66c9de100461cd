#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include "weft/core/tensor.hpp"
#include "weft/cpu/isa.hpp"
#include "weft/cpu/thread_pool.hpp"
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

  explicit Cpu(const CpuOptions& options);

  Isa isa() const { return detail::best_isa(processor_.features); }
  int threads() const { return threads_; }
  /// Null for one thread, unless you supplied a pool.
  const std::shared_ptr<ThreadPool>& pool() const { return pool_; }
  const std::shared_ptr<Allocator>& allocator() const { return allocator_; }

 private:
  friend const detail::Processor& processor_of(const Cpu& cpu) { return cpu.processor_; }
  friend detail::Features features_of(const Cpu& cpu) { return cpu.processor_.features; }

  detail::Processor processor_;
  int threads_;
  std::shared_ptr<ThreadPool> pool_;
  std::shared_ptr<Allocator> allocator_;
};

}  // namespace weft::inline v1

#if WEFT_HEADER_ONLY
#include "weft/detail/cpu/runtime/context.ipp"
#endif
