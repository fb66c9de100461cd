// What users stored with a release opens in this one. `shared/released` has a folder for each release.

#include <filesystem>
#include <string>

#include "support/catch.hpp"
#include "support/shared.hpp"
#include "support/temporary_folder.hpp"
#include "weft/graph.hpp"
#include "weft/graph/backends/opencl.hpp"
#include "weft/opencl/tuning_file.hpp"
#include "weft/tflite.hpp"

namespace weft::test::released_tuning_test {
namespace {

namespace fs = std::filesystem;

TEST_CASE("saving into a released tuning file keeps its results") {
  if (!have_shared()) return;
  for (const fs::path& release : fs::directory_iterator(shared_path("released"))) {
    if (!fs::is_directory(release)) continue;
    const TemporaryFolder folder;
    const fs::path file = folder.path() / "tuning.json";
    fs::copy_file(release / "tuning.json", file);
    Tuning::Results wanted = load_tuning(file).results();
    REQUIRE_FALSE(wanted.empty());

    Tuning more;
    more.set("another device", "a problem", wanted["another device"]["a problem"] = {.variant = "a variant"});
    save_tuning(more, file);
    CHECK(load_tuning(file).results() == wanted);
  }
}

TEST_CASE("a released tuning result is still found for its model") {
  if (!have_shared()) return;
  for (const fs::path& release : fs::directory_iterator(shared_path("released"))) {
    if (!fs::is_directory(release)) continue;
    const auto variant_with = [&](const Tuning& tuning) {
      const OpenCL gpu({.tuner = {.tuning = tuning}});
      Execution execution(compile(load_tflite(release / "tuned_model.tflite"), {backend(gpu)}));
      execution.input(0);
      return execution.profile().at(0).variant;
    };
    const auto [problem, result] = *load_tuning(release / "tuning.json").results().begin()->second.begin();
    Tuning for_this_device;
    for_this_device.set(detail::device_identity(OpenCL().device()), problem, result);
    CHECK_THAT(variant_with(for_this_device), mentions(result.variant));
    CHECK_THAT(variant_with({}), !mentions(result.variant));
  }
}

}  // namespace
}  // namespace weft::test::released_tuning_test
