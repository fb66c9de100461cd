#pragma once

// Linux lets a group of processes, such as a container, run for a quota of each period of time. A group is a
// folder, and the quotas of the folders above it apply to it too.

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <string>
#include <string_view>

#include "weft/detail/core/integer_math.hpp"
#include "weft/detail/cpu/runtime/kernel_file.hpp"

namespace weft::inline v1::detail {

inline constexpr Index no_quota = std::numeric_limits<Index>::max();

/// One group's own quota in cores, rounded up. Version 2 of cgroups keeps the quota and the period in one
/// file, and version 1 in two. They write no quota as "max" and as -1.
inline Index group_quota(const std::string& folder) {
  std::string numbers = read_kernel_file(folder + "/cpu.max");
  if (numbers.empty())
    numbers =
        read_kernel_file(folder + "/cpu.cfs_quota_us") + read_kernel_file(folder + "/cpu.cfs_period_us");
  char* rest = nullptr;
  const Index quota = std::strtoll(numbers.c_str(), &rest, 10);
  const Index period = std::strtoll(rest, nullptr, 10);
  return quota > 0 && period > 0 ? divide_up(quota, period) : no_quota;
}

/// The least quota from a group up to the mount. A container may see its own group as the mount, with no
/// folders for the rest of the path.
inline Index inherited_quota(const std::string& mount, std::string_view group) {
  Index cores = group_quota(mount);
  for (; group.starts_with('/'); group = group.substr(0, group.rfind('/')))
    cores = std::min(cores, group_quota(mount + std::string(group)));
  return cores;
}

/// The cores that a process's groups allow it. Each line of `membership` is `ID:CONTROLLERS:GROUP`. The
/// controllers name a folder of `mounts`, and version 2, which names none, is mounted there itself.
inline Index cgroup_quota(std::string_view membership, const std::string& mounts) {
  const auto take_until = [&](char separator) {
    const std::string_view field = membership.substr(0, membership.find(separator));
    membership.remove_prefix(std::min(field.size() + 1, membership.size()));
    return field;
  };
  Index cores = no_quota;
  while (!membership.empty()) {
    take_until(':');
    const std::string mount = mounts + '/' + std::string(take_until(':'));
    cores = std::min(cores, inherited_quota(mount, take_until('\n')));
  }
  return cores;
}

}  // namespace weft::inline v1::detail
