// Small models that stand for kinds of misreading, with LiteRT's outputs.

#include <filesystem>
#include <memory>
#include <vector>

#include "support/backends.hpp"
#include "support/catch.hpp"
#include "support/shared.hpp"
#include "weft/graph.hpp"
#include "weft/graph/backends/cpu.hpp"
#include "weft/graph/backends/opencl.hpp"
#include "weft/graph/backends/reference.hpp"
#include "weft/io/npy.hpp"
#include "weft/tflite.hpp"

namespace weft::test::faults_test {
namespace {

namespace fs = std::filesystem;

/// The arrays STEM_0.npy, STEM_1.npy and so on.
std::vector<AnyTensor> arrays(const fs::path& folder, const char* stem) {
  std::vector<AnyTensor> found;
  const auto next = [&] { return folder / detail::text(stem, '_', found.size(), ".npy"); };
  while (fs::exists(next())) found.push_back(load_npy(next()));
  return found;
}

Tolerance tolerance_of(const TensorInfo& output) {
  if (detail::is_float(output.type)) return {.absolute = 1e-4};
  const bool is_plain = !output.quantization.is_quantized() || size_of(output.type) >= sizeof(std::int32_t);
  return is_plain ? exact : Tolerance{.absolute = 2};
}

void check_case(const fs::path& folder, const std::shared_ptr<const Backend>& backend, bool optimize) {
  Execution execution(compile(load_tflite(folder / "model.tflite"), {backend}, {.optimize = optimize}));
  const std::vector<AnyTensor> inputs = arrays(folder, "input");
  for (std::size_t position = 0; const AnyTensor& input : inputs) execution.bind_input(position++, input);
  execution.run();
  const std::vector<AnyTensor> outputs = arrays(folder, "expected");
  REQUIRE(!outputs.empty());
  for (std::size_t position = 0; const AnyTensor& expected : outputs) {
    const AnyConstView found = execution.output(position++);
    const std::string fault = difference(found, expected, tolerance_of(found.info()));
    INFO(fault);
    CHECK(fault.empty());
  }
}

TEST_CASE("Each model of a misread value gives LiteRT's result") {
  if (!have_shared()) return;
  std::vector backends{backend(Reference{}), backend(gpu())};
  for (const Cpu& cpu : cpus()) backends.push_back(backend(cpu));
  int cases = 0;
  for (const auto& entry : fs::directory_iterator(shared_path("faults/values"))) {
    for (const auto& chosen : backends) {
      for (const bool optimize : {false, true}) {
        CAPTURE(entry.path(), chosen->description(), optimize);
        CHECK_NOTHROW(check_case(entry.path(), chosen, optimize));
      }
    }
    ++cases;
  }
  CHECK(cases > 0);
}

TEST_CASE("Weights keep their block scales") {
  if (!have_shared()) return;
  const Graph graph = load_tflite(shared_path("faults/block_scales.tflite"));
  const Layer& product = graph.layer(graph.layers(LayerKind::operation).at(0));
  CHECK(to_string(graph.info(product.inputs.at(1)).quantization) == "8 bits in blocks of 32");
}

}  // namespace
}  // namespace weft::test::faults_test
