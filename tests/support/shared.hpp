#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

#include "support/catch.hpp"

namespace weft::test {

/// A file in the folder `shared` beside the checkout.
inline std::filesystem::path shared_path(const std::string& name) {
  return std::filesystem::path(WEFT_SHARED_DIR) / name;
}

/// Whether that folder is there. If not, says that the test is skipped, and in CI fails it.
inline bool have_shared() {
  if (std::filesystem::is_directory(WEFT_SHARED_DIR)) return true;
  if (std::getenv("CI") != nullptr) FAIL("CI needs the folder " WEFT_SHARED_DIR);
  WARN("SKIPPED: this test needs the folder " WEFT_SHARED_DIR);
  return false;
}

}  // namespace weft::test
