#include "weft/detail/opencl/runtime/program_cache.hpp"

#include <filesystem>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "support/catch.hpp"
#include "support/temporary_folder.hpp"
#include "weft/detail/opencl/runtime/launch.hpp"

namespace weft::test::program_cache_test {
namespace {

using namespace detail;
namespace fs = std::filesystem;

constexpr KernelSource answer{"answer",
                              "kernel void answer(OUTPUT(y)) { BIND_OUTPUT(i32, y); *y = ANSWER; }"};

/// Programs built from source, and programs loaded.
using Counts = std::pair<int, int>;

/// Runs a kernel in a new context, as a new process would.
Counts start(const fs::path& folder, int value = 42) {
  const OpenCL gpu({.cache_dir = folder});
  const auto y = gpu.allocate<int>({});
  Launch launch(gpu);
  launch.select(answer, "answer", {{"ANSWER", value}});
  launch.cover({1}, {1});
  launch(y);
  CHECK(gpu.download(y)() == value);
  return {gpu.programs_built(), gpu.programs_loaded()};
}

std::vector<fs::path> files_in(const fs::path& folder) { return {fs::directory_iterator(folder), {}}; }

constexpr Counts built{1, 0};
constexpr Counts loaded{0, 1};

}  // namespace

TEST_CASE("a second start builds nothing, and a damaged or stale entry costs one build") {
  const TemporaryFolder temporary;
  const fs::path folder = temporary.path() / "made on demand";
  CHECK(start(folder) == built);
  CHECK(start(folder) == loaded);
  REQUIRE(files_in(folder).size() == 1);
  const fs::path file = files_in(folder)[0];
  const std::string good = read_file(file);

  std::string flipped = good;
  flipped[flipped.size() - 9] ^= 1;
  std::string other_driver = good;
  other_driver.insert(other_driver.find(OpenCL::devices()[0].driver), "9");
  for (const std::string& bad : {good.substr(0, good.size() - 1), flipped, other_driver}) {
    write_file(file, bad);
    CHECK(start(folder) == built);
  }
  CHECK(start(folder) == loaded);
  CHECK(start(folder, 7) == built);
  CHECK(files_in(folder).size() == 2);
}

TEST_CASE("a cache that cannot be written changes nothing") {
  const TemporaryFolder temporary;
  write_file(temporary.path() / "file", "");
  CHECK(start(temporary.path() / "file" / "cache") == built);
}

TEST_CASE("a program is saved only after it has run, at the latest when its context ends") {
  const TemporaryFolder temporary;
  {
    Launch launch(OpenCL({.cache_dir = temporary.path()}));
    launch.select(answer, "answer", {{"ANSWER", 42}});
    launch.cover({1}, {1});
    launch.gpu().wait();
    CHECK(files_in(temporary.path()).empty());
    launch(launch.gpu().allocate<int>({}));
  }
  CHECK(start(temporary.path()) == loaded);
}

TEST_CASE("no cut of an entry is taken for a binary") {
  const TemporaryFolder temporary;
  const BinaryStore store(temporary.path());
  REQUIRE(store.save("a\nkey", "a\nbinary"));
  CHECK(store.load("a\nkey") == "a\nbinary");
  CHECK(store.load("another key").empty());
  const fs::path file = files_in(temporary.path()).at(0);
  const std::string whole = read_file(file);
  for (std::size_t size = 0; size < whole.size(); ++size) {
    write_file(file, whole.substr(0, size));
    CHECK(store.load("a\nkey").empty());
  }
}

TEST_CASE("writers that share a folder never show a reader half an entry") {
  const TemporaryFolder temporary;
  const std::array binaries{std::string(100'000, 'a'), std::string(50'000, 'b')};
  std::atomic<int> faults = 0;
  const auto write_and_read = [&](const std::string& binary) {
    const BinaryStore store(temporary.path());
    for (int round = 0; round < 50; ++round) {
      const std::string found = store.save("key", binary) ? store.load("key") : "";
      if (found != binaries[0] && found != binaries[1]) ++faults;
    }
  };
  std::thread other(write_and_read, binaries[0]);
  write_and_read(binaries[1]);
  other.join();
  CHECK(faults == 0);
  CHECK(files_in(temporary.path()).size() == 1);
}

}  // namespace weft::test::program_cache_test
