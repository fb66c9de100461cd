#pragma once

#include <cstddef>

#include "weft/core/function_ref.hpp"

namespace weft::inline v1 {

/// The threads on which a `Cpu` runs its kernels. Implement it to supply your own.
class ThreadPool {
 public:
  /// One piece of work. No two calls of one `run` that overlap in time may have the same `worker`.
  using Task = FunctionRef<void(std::size_t index, int worker)>;

  virtual ~ThreadPool() = default;

  /// The number of workers, with the calling thread if it takes part. It never changes.
  virtual int size() const = 0;

  /// Calls `task` once for each index below `count`, with a `worker` below `size()`, and returns when all
  /// have finished. Several threads may call it at once.
  virtual void run(std::size_t count, Task task) = 0;
};

}  // namespace weft::inline v1
