#pragma once

#include <filesystem>
#include <random>
#include <string>
#include <system_error>

namespace weft::test {

/// An empty folder, removed with all that it holds when this goes.
class TemporaryFolder {
 public:
  TemporaryFolder() { std::filesystem::create_directories(path_); }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_ =
      std::filesystem::temp_directory_path() / ("weft-test-" + std::to_string(std::random_device()()));
};

}  // namespace weft::test
