#pragma once

// Windows spells paths in UTF-16, and its functions on narrow strings lose the letters that the user's code
// page lacks. So paths reach the system in their native form, and messages as UTF-8.

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>

namespace weft::inline v1::detail {

inline std::string path_text(const std::filesystem::path& path) {
  const std::u8string letters = path.u8string();
  return {letters.begin(), letters.end()};
}

/// The reverse. On Windows, a path would take a narrow string to be in the user's code page.
inline std::filesystem::path utf8_path(std::string_view letters) {
  return std::u8string(letters.begin(), letters.end());
}

/// As `std::fopen`.
inline std::FILE* open_file(const std::filesystem::path& path, const char* mode) {
#if defined(_WIN32)
  return _wfopen(path.c_str(), std::filesystem::path(mode).c_str());
#else
  return std::fopen(path.c_str(), mode);
#endif
}

/// The path in an environment variable. It is empty if there is no such variable.
inline std::filesystem::path path_in_environment(const char* name) {
#if defined(_WIN32)
  const auto* const value = _wgetenv(std::filesystem::path(name).c_str());
#else
  const auto* const value = std::getenv(name);
#endif
  return value != nullptr ? value : std::filesystem::path();
}

}  // namespace weft::inline v1::detail
