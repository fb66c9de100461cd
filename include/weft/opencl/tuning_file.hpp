#pragma once

// The tuning file. This is the only OpenCL header that needs nlohmann-json.

#include <algorithm>
#include <array>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>

#include "weft/core/file.hpp"
#include "weft/core/limits.hpp"
#include "weft/detail/core/linkage.hpp"
#include "weft/opencl/tuning.hpp"

namespace weft::inline v1 {

/// Where the `weft` command keeps its tuning in a cache folder.
WEFT_BODY std::filesystem::path tuning_path(const std::filesystem::path& cache_dir);

/// A missing file is an empty tuning. A damaged one, or one of another version, raises a `FileError`.
WEFT_BODY Tuning load_tuning(const std::filesystem::path& path);

/// Adds the results to the file, which keeps those that it has for other devices and problems. The file is
/// replaced whole or not at all. A damaged one raises a `FileError` and is left untouched. Processes and
/// threads that save at once take turns, so none loses its results.
WEFT_BODY void save_tuning(const Tuning& tuning, const std::filesystem::path& path);

}  // namespace weft::inline v1

#if WEFT_HEADER_ONLY
#include "weft/detail/opencl/runtime/tuning_file.ipp"
#endif
