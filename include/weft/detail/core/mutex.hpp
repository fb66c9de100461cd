#pragma once

#include <mutex>

#include "weft/detail/core/compiler.hpp"

namespace weft::inline v1::detail {

#if WEFT_THREADS
using Mutex = std::mutex;
#else
/// With one thread, there is no one to keep out.
struct Mutex {
  static void lock() {}
  static bool try_lock() { return true; }
  static void unlock() {}
};
#endif

}  // namespace weft::inline v1::detail
