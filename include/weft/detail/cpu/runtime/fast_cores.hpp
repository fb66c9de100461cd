#pragma once

// A phone has cores of two or three kinds, and its scheduler moves a thread to a fast one only once that
// thread has been busy for a while. Workers sleep between runs, so they are kept on the fast cores from the
// start. Linux gives each core a capacity, which is its speed on a scale on which the fastest has 1024.

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <string>
#include <vector>

#include "weft/detail/core/text.hpp"
#include "weft/detail/cpu/runtime/kernel_file.hpp"

#if defined(__linux__)
#include <sched.h>
#endif

namespace weft::inline v1::detail {

/// The `allowed` cores that are as fast as the slowest which so many threads need. It is empty if that rules
/// none out, or if some core's capacity is not in the folder.
inline std::vector<int> fast_cores(const std::string& folder, const std::vector<int>& allowed, int threads) {
  // Cores of one kind differ a little in their best clock, and the scheduler knows that better.
  constexpr double same_kind = 0.85;
  if (threads >= std::ssize(allowed)) return {};
  std::vector<long> capacities;
  for (const int core : allowed) {
    const std::string number = read_kernel_file(text(folder, "/cpu", core, "/cpu_capacity"));
    if (capacities.emplace_back(std::strtol(number.c_str(), nullptr, 10)) <= 0) return {};
  }
  std::vector<long> ranked = capacities;
  std::sort(ranked.begin(), ranked.end(), std::greater<>());
  const double least = same_kind * static_cast<double>(ranked[threads - 1]);
  std::vector<int> fast;
  for (std::size_t index = 0; index < allowed.size(); ++index) {
    if (static_cast<double>(capacities[index]) >= least) fast.push_back(allowed[index]);
  }
  if (fast.size() == allowed.size()) fast.clear();
  return fast;
}

/// The same among the cores on which the calling thread may run.
inline std::vector<int> fast_cores(int threads) {
  std::vector<int> allowed;
#if defined(__linux__)
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) return {};
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &cores)) allowed.push_back(core);
  }
#endif
  return fast_cores("/sys/devices/system/cpu", allowed, threads);
}

/// Keeps the calling thread on these cores, if there are any. A refusal costs only speed.
inline void keep_to_cores([[maybe_unused]] const std::vector<int>& chosen) {
#if defined(__linux__)
  if (chosen.empty()) return;
  cpu_set_t cores;
  CPU_ZERO(&cores);
  for (const int core : chosen) CPU_SET(core, &cores);
  sched_setaffinity(0, sizeof cores, &cores);
#endif
}

}  // namespace weft::inline v1::detail
