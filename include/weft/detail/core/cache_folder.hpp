#pragma once

#include <filesystem>

#include "weft/detail/core/paths.hpp"

namespace weft::inline v1::detail {

/// Where the command and the bindings keep programs and tuning. Empty if the environment names no place.
inline std::filesystem::path default_cache_folder() {
  for (const char* name : {"XDG_CACHE_HOME", "LOCALAPPDATA"}) {
    if (!path_in_environment(name).empty()) return path_in_environment(name) / "weft";
  }
  return path_in_environment("HOME").empty() ? "" : path_in_environment("HOME") / ".cache" / "weft";
}

}  // namespace weft::inline v1::detail
