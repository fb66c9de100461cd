// `Vectors` fails a test that leaves out some of a file's cases. This fails when no test opens the file.

#include <filesystem>
#include <sstream>
#include <string>

#include "support/shared.hpp"
#include "weft/core/file.hpp"

namespace weft::test::coverage_test {
namespace {

namespace fs = std::filesystem;

/// The lines of the tests in this folder that load conformance cases.
std::string loading_lines() {
  std::string found;
  for (const auto& entry : fs::directory_iterator(fs::path(__FILE__).parent_path())) {
    std::istringstream source(detail::read_file(entry.path()));
    for (std::string line; std::getline(source, line);) {
      line = line.substr(0, line.find("//"));
      if (line.find("vectors(") != std::string::npos || line.find("conform(") != std::string::npos)
        found += line;
    }
  }
  return found;
}

TEST_CASE("Some test loads each file of conformance cases") {
  if (!have_shared()) return;
  const std::string lines = loading_lines();
  int files = 0;
  for (const auto& entry : fs::directory_iterator(shared_path("conformance"))) {
    if (entry.path().extension() != ".jsonl") continue;
    const bool loaded = lines.find('"' + entry.path().stem().string() + '"') != std::string::npos;
    INFO(entry.path());
    CHECK(loaded);
    ++files;
  }
  CHECK(files > 0);
}

}  // namespace
}  // namespace weft::test::coverage_test
