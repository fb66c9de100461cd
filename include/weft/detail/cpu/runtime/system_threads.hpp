#pragma once

// What the pool asks of the operating system and of the processor.

#include <algorithm>
#include <atomic>
#include <thread>

#include "weft/detail/core/compiler.hpp"
#include "weft/detail/cpu/runtime/features.hpp"

#if WEFT_POSIX || defined(__EMSCRIPTEN__)
#include <pthread.h>
#include <sched.h>
#endif

namespace weft::inline v1::detail {

/// Tells the core that this thread is spinning. Arm's `yield` does nothing on a core with one hardware
/// thread, whereas `isb` waits for the pipeline to drain.
inline void spin_pause() {
#if WEFT_X86
  __builtin_ia32_pause();
#elif WEFT_NEON || WEFT_NEON32
  __asm__ volatile("isb");
#endif
}

/// The cores on which this thread may run, as may the threads that it starts.
inline int allowed_cores() {
#if defined(__linux__)
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
#endif
#if WEFT_THREADS
  return std::max(static_cast<int>(std::thread::hardware_concurrency()), 1);
#else
  return 1;
#endif
}

using ThreadBody = void* (*)(void*);

#if WEFT_POSIX || defined(__EMSCRIPTEN__)

/// A thread that reports a failure to start as a value. `std::thread` throws, which in a program without
/// exceptions ends the process before the error handler hears of it.
class SystemThread {
 public:
  /// Returns 0, or the `errno` of the failure.
  int start(ThreadBody body, void* argument) { return pthread_create(&handle_, nullptr, body, argument); }
  void join() const { pthread_join(handle_, nullptr); }

 private:
  pthread_t handle_{};
};

/// A number that is greater in a forked child than in its parent. Unlike `getpid`, it takes no system call.
inline unsigned fork_depth() {
  static std::atomic<unsigned> depth{0};
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { ++depth; });
  return depth.load(std::memory_order_relaxed);
}

#elif WEFT_THREADS

class SystemThread {
 public:
  int start(ThreadBody body, void* argument) {
    thread_ = std::thread(body, argument);
    return 0;
  }
  void join() { thread_.join(); }

 private:
  std::thread thread_;
};

inline unsigned fork_depth() { return 0; }

#endif

}  // namespace weft::inline v1::detail
