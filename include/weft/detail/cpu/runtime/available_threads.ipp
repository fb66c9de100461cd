#pragma once

#include <algorithm>

#include "weft/cpu/available_threads.hpp"
#include "weft/cpu/context.hpp"
#include "weft/detail/cpu/runtime/cgroup.hpp"
#include "weft/detail/cpu/runtime/system_threads.hpp"

namespace weft::inline v1 {

WEFT_BODY int available_threads() {
  const detail::Index quota =
      detail::cgroup_quota(detail::read_kernel_file("/proc/self/cgroup"), "/sys/fs/cgroup");
  return static_cast<int>(std::min<detail::Index>({quota, detail::allowed_cores(), Cpu::max_threads}));
}

}  // namespace weft::inline v1
