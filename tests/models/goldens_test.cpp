#include <algorithm>
#include <cmath>
#include <memory>
#include <string>
#include <vector>

#include "io/shared_models.hpp"
#include "support/backends.hpp"
#include "support/catch.hpp"
#include "weft/detail/operator/elements.hpp"
#include "weft/graph.hpp"
#include "weft/graph/backends/cpu.hpp"
#include "weft/graph/backends/reference.hpp"
#include "weft/io/npy.hpp"
#include "weft/tflite.hpp"
#if WEFT_TEST_OPENCL
#include "weft/graph/backends/opencl.hpp"
#endif

namespace weft::test::goldens_test {

namespace {

AnyTensor model_array(const std::string& model, const char* stem, std::size_t position) {
  return load_npy(model_file(model, detail::text(stem, '_', position, ".npy")));
}

/// Tolerances are in stored units, and hold for the largest and for the mean difference.
void check_output(const AnyConstView& output, const AnyTensor& golden, const nlohmann::json& tolerance) {
  REQUIRE(output.type() == golden.type());
  REQUIRE(output.shape() == golden.shape());
  const std::vector<double> found =
      detail::centered_values<double>(AnyConstView(output.data(), golden.info()));
  const std::vector<double> expected = detail::centered_values<double>(golden);
  double largest = 0;
  double mean = 0;
  for (std::size_t position = 0; position < found.size(); ++position) {
    const double distance = std::abs(found[position] - expected[position]);
    largest = std::max(largest, distance);
    mean += distance / static_cast<double>(found.size());
  }
  CHECK(largest <= tolerance["max_abs"].get<double>());
  CHECK(mean <= tolerance["mean_abs"].get<double>());
}

void check_model(const nlohmann::json& model, const std::shared_ptr<const Backend>& backend) {
  const std::string name = model["name"];
  CAPTURE(name, backend->description());
  Execution execution(compile(load_tflite(model_file(name)), {backend}));
  std::vector<AnyTensor> inputs(model["inputs"].size());
  for (std::size_t position = 0; position < inputs.size(); ++position) {
    inputs[position] = model_array(name, "input", position);
    execution.bind_input(position, inputs[position]);
  }
  const auto check_run = [&](const char* golden) {
    execution.run();
    for (std::size_t position = 0; const nlohmann::json& output : model["outputs"]) {
      CAPTURE(golden, position);
      check_output(execution.output(position), model_array(name, golden, position), output["tolerance"]);
      ++position;
    }
  };
  check_run("expected");
  if (!model["stateful"].get<bool>()) return;
  check_run("second_run");
  execution.reset_state();
  check_run("expected");
}

void check_models(const std::shared_ptr<const Backend>& backend) {
  if (!have_shared()) return;
  for (const nlohmann::json& model : shared_models()) {
    CAPTURE(model["name"].get<std::string>());
    CHECK_NOTHROW(check_model(model, backend));
  }
}

}  // namespace

TEST_CASE("Real models match their goldens on Reference", "[reference]") {
  check_models(backend(Reference{}));
}

TEST_CASE("Real models match their goldens on each instruction set", "[cpu]") {
  for (const Cpu& cpu : cpus()) check_models(backend(cpu));
}

#if WEFT_TEST_OPENCL
TEST_CASE("Real models match their goldens on OpenCL", "[opencl]") { check_models(backend(gpu())); }
#endif

TEST_CASE("A model exported for one image takes a batch", "[cpu]") {
  if (!have_shared()) return;
  const std::string name = GENERATE("mlperf_vww_int8", "mnist_lstm_int8");
  CAPTURE(name);
  constexpr int batch = 3;
  Execution execution(compile(load_tflite(model_file(name)), {backend(Cpu())}));
  const AnyTensor image = model_array(name, "input", 0);
  execution.bind_input(0, image);
  execution.run();
  const AnyTensor alone(execution.output(0));

  Shape shape = image.shape();
  shape[0] = batch;
  execution.resize_input(0, shape);
  const std::size_t image_bytes = image.info().bytes();
  std::byte* const images = detail::data_as(execution.input(0));
  for (int row = 0; row < batch; ++row)
    std::copy_n(detail::data_as(image.view()), image_bytes, images + row * image_bytes);
  execution.run();

  const AnyConstView rows = execution.output(0);
  REQUIRE(rows.shape()[0] == batch);
  for (int row = 0; row < batch; ++row) {
    CHECK(difference({detail::data_as(rows) + row * alone.info().bytes(), alone.info()}, alone).empty());
  }
}

}  // namespace weft::test::goldens_test
