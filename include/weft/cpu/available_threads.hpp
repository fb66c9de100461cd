#pragma once

#include "weft/detail/core/linkage.hpp"

namespace weft::inline v1 {

/// The most threads that can run at once, for `CpuOptions::threads`: the cores in the calling thread's
/// affinity mask, or the process's cgroup quota, rounded up, if that is less.
WEFT_BODY int available_threads();

}  // namespace weft::inline v1

#if WEFT_HEADER_ONLY
#include "weft/detail/cpu/runtime/available_threads.ipp"
#endif
