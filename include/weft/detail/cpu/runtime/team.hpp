#pragma once

#include "weft/cpu/thread_pool.hpp"
#include "weft/detail/core/integer_math.hpp"
#include "weft/detail/core/linkage.hpp"

namespace weft::inline v1::detail {

struct SharedBalance;

/// The threads for which kernels plan, and among which they share their work.
struct Team {
  using Body = FunctionRef<void(Index first, Index last, int worker)>;

  int workers = 1;
  /// The `Cpu` keeps it alive. It may be null for one worker.
  ThreadPool* pool = nullptr;
  /// Null for a user's pool, which may give any range to any worker.
  SharedBalance* balance = nullptr;

  /// The part of `parallel_for` that involves other threads. They treat denormals as the caller does, so
  /// that a result does not depend on which thread computed it.
  WEFT_BODY void share(Index count, Index grain, Body body) const;
};

}  // namespace weft::inline v1::detail
