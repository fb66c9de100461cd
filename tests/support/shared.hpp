#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

#include "support/catch.hpp"

namespace weft::test {

/// A file in the folder `shared` beside the checkout, or on another machine in that of WEFT_SHARED_DIR.
inline std::filesystem::path shared_path(const std::string& name) {
  const char* const moved = std::getenv("WEFT_SHARED_DIR");
  return std::filesystem::path(moved != nullptr ? moved : WEFT_SHARED_DIR) / name;
}

/// Whether that folder is there. If not, says that the test is skipped, and in CI fails it.
inline bool have_shared() {
  if (std::filesystem::is_directory(shared_path(""))) return true;
  if (std::getenv("CI") != nullptr) FAIL("CI needs the folder " WEFT_SHARED_DIR);
  WARN("SKIPPED: this test needs the folder " WEFT_SHARED_DIR);
  return false;
}

}  // namespace weft::test
