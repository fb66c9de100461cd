#include "weft/detail/opencl/runtime/tuner.hpp"

#include <array>
#include <future>
#include <map>
#include <string>

#include "support/catch.hpp"
#include "support/temporary_folder.hpp"
#include "weft/detail/opencl/gemm/convolution.hpp"
#include "weft/opencl/tuning_file.hpp"

namespace weft::test::tuner_test {
namespace {

using namespace detail;

constexpr KernelSource copies{"copies", R"(
kernel void slow(INPUT(x), OUTPUT(y)) {
  BIND_INPUT(i8, x);
  BIND_OUTPUT(i8, y);
  for (int turn = 0; turn < 200000; ++turn) ((volatile global i8*)y)[get_global_id(0)] = x[get_global_id(0)];
}

kernel void fast(INPUT(x), OUTPUT(y)) {
  BIND_INPUT(i8, x);
  BIND_OUTPUT(i8, y);
  y[get_global_id(0)] = x[get_global_id(0)];
}

kernel void idle(INPUT(x), OUTPUT(y)) {}
)"};

struct Way {
  const char* kernel;

  static int launches() { return 1; }
};

std::string to_string(const Way& way) { return way.kernel; }

/// Copies bytes. Of its variants, one skips its work and one does not exist.
struct Copier {
  static constexpr int count = 16;
  static constexpr std::array<Way, 4> ways{{{"slow"}, {"idle"}, {"missing"}, {"fast"}}};

  static std::span<const Way> variants() { return ways; }
  static double estimate(const Way& /*way*/) { return 1; }
  static std::string problem() { return "copy"; }
  void run(const Call<OpenCL>& call) { launch(call.inputs[0], call.outputs[0]); }

  void use(const Way& way) {
    launch.select(copies, way.kernel);
    launch.cover({count}, {1});
    chosen = way.kernel;
  }

  Launch launch;
  std::string chosen{};
};

std::string choice(const OpenCL& gpu) {
  const std::array tensors{TensorInfo{DataType::int8, {Copier::count}}};
  Copier copier{Launch(gpu)};
  choose_variant(gpu, copier, tensors, tensors[0]);
  return copier.chosen;
}

}  // namespace

TEST_CASE("the tuner passes over a candidate that is wrong or does not build, and remembers the winner") {
  const Tuning tuning;
  std::map<std::string, bool> timed;
  const auto note = [&](const TuningProgress& step) {
    timed[std::string(step.variant)] = step.microseconds.has_value();
  };
  const OpenCL gpu({.tuner = {tuning, TuningMode::update, TuningLevel::rapid, note}});
  CHECK(choice(gpu) == "fast");
  CHECK(timed ==
        std::map<std::string, bool>{{"slow", true}, {"idle", false}, {"missing", false}, {"fast", true}});

  timed.clear();
  CHECK(choice(gpu) == "fast");
  CHECK(timed.empty());
  CHECK(choice(OpenCL(gpu.queue(), {.tuner = {.tuning = tuning}})) == "fast");
  CHECK(choice(OpenCL(gpu.queue(), {.tuner = {tuning, TuningMode::update, TuningLevel::normal, note}})) ==
        "fast");
  CHECK(timed.size() == Copier::ways.size());
}

TEST_CASE("a stored result counts only on its own device, and only if it can run") {
  Tuning tuning;
  const OpenCL gpu({.tuner = {.tuning = tuning}});
  tuning.set("another device", "copy", {"fast"});
  CHECK(choice(gpu) == "slow");
  for (const char* unusable : {"no such variant", "missing"}) {
    tuning.set(device_identity(gpu.device()), "copy", {unusable});
    CHECK(choice(gpu) == "slow");
  }
}

TEST_CASE("a tuned convolution gives the right result") {
  const Tuning tuning;
  const OpenCL gpu({.tuner = {tuning, TuningMode::update, TuningLevel::rapid}});
  const auto weights = Tensor<float>::from({1, 1, 2, 1}, {1, 10});
  DepthwiseConv2d<float, OpenCL> filter(gpu, {}, weights);
  const auto y = gpu.allocate<float>({1, 1, 2, 1});
  filter(gpu.upload(Tensor<float>::from({1, 1, 3, 1}, {1, 2, 3})), y);
  CHECK(gpu.download(y)(0, 0, 1, 0) == 32);
  CHECK(tuning.results().at(device_identity(gpu.device())).size() == 1);
}

TEST_CASE("a tuning file keeps what was saved, and what it held before") {
  const TemporaryFolder temporary;
  const auto path = tuning_path(temporary.path() / "new");
  CHECK(load_tuning(path).empty());
  Tuning first;
  Tuning second;
  first.set("a \"device\"", "problem", {"variant", TuningLevel::exhaustive, 1.5});
  second.set("another", "problem", {"other", TuningLevel::rapid, 2});
  save_tuning(first, path);
  save_tuning(second, path);
  first.set("another", "problem", second.find("another", "problem"));
  CHECK(load_tuning(path).results() == first.results());

  write_file(path, "\xEF\xBB\xBF" + read_file(path) + "\r\n");
  CHECK(load_tuning(path).results() == first.results());
}

TEST_CASE("those who save a tuning at once keep each other's results") {
  constexpr std::size_t saves = 15;
  const TemporaryFolder temporary;
  const auto path = tuning_path(temporary.path() / "new");
  const auto save_all = [&](const char* device) {
    for (std::size_t problem = 0; problem < saves; ++problem) {
      Tuning tuning;
      tuning.set(device, text(problem), {"variant", TuningLevel::rapid, 1});
      save_tuning(tuning, path);
    }
  };
  // The lock belongs to an open file, so a thread meets it exactly as another process does.
  std::future<void> other = std::async(std::launch::async, save_all, "first");
  save_all("second");
  other.get();
  for (const char* device : {"first", "second"})
    CHECK(load_tuning(path).results().at(device).size() == saves);
  CHECK(std::distance(std::filesystem::directory_iterator(path.parent_path()), {}) == 1);
}

TEST_CASE("a damaged tuning file is reported and left untouched") {
  const TemporaryFolder temporary;
  const auto path = tuning_path(temporary.path());
  const std::string start = R"({"format": "weft-tuning", "version": )";
  for (const std::string& damaged :
       {std::string(), std::string("[]"), start, start + R"(2, "devices": {}})",
        start + R"(1, "devices": {"d": 3}})",
        start + R"(1, "devices": {"d": {"p": {"variant": 1, "level": "rapid"}}}})"}) {
    write_file(path, damaged);
    CHECK_THROWS_WITH(load_tuning(path), mentions(path.string()));
    CHECK_THROWS_AS(save_tuning({}, path), FileError);
    CHECK(read_file(path) == damaged);
  }
}

}  // namespace weft::test::tuner_test
