// Loading and describing ONNX files from C++. The operators are tested from Python, which has their oracles.

#include <bit>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <protozero/pbf_writer.hpp>

#include "io/untrusted_model.hpp"
#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/temporary_folder.hpp"
#include "weft/core/file.hpp"
#include "weft/graph/backends/reference.hpp"
#include "weft/model.hpp"
#include "weft/onnx.hpp"

namespace weft::test::onnx_file_test {
namespace {

/// One field of a message, by its number in onnx.proto.
std::string field(std::uint32_t number, const std::string& bytes) {
  std::string message;
  protozero::pbf_writer(message).add_string(number, bytes);
  return message;
}

std::string field(std::uint32_t number, std::int64_t value) {
  std::string message;
  protozero::pbf_writer(message).add_int64(number, value);
  return message;
}

/// A port of floats [batch, 2].
std::string port(const std::string& name) {
  const std::string shape = field(1, field(2, "batch")) + field(1, field(1, 2));
  return field(1, name) + field(2, field(1, field(1, 1) + field(2, shape)));
}

/// `y = op(x, w)`, where `w` is [3, 5]. The length of the description moves the weights in the file.
std::string model_of(const std::string& op, const std::string& description = "") {
  const auto raw = std::bit_cast<std::array<char, 8>>(std::array{3.F, 5.F});
  const std::string weights =
      field(1, 2) + field(2, 1) + field(8, "w") + field(9, std::string(raw.begin(), raw.end()));
  const std::string node = field(1, "x") + field(1, "w") + field(2, "y") + field(4, op);
  const std::string graph =
      field(1, node) + field(2, "tiny") + field(5, weights) + field(11, port("x")) + field(12, port("y"));
  return field(1, 8) + field(6, description) + field(7, graph) + field(8, field(2, 17)) +
         field(14, field(1, "model_license") + field(2, "MIT"));
}

std::span<const std::byte> bytes_of(const std::string& file) { return std::as_bytes(std::span(file)); }

void check_product(Graph graph) {
  Execution execution(compile(std::move(graph), {backend(Reference{})}));
  const auto x = Tensor<float>::from({2, 2}, {1, 2, 3, 4});
  execution.bind_input("x", x);
  execution.run();
  CHECK(difference(execution.output("y"), Tensor<float>::from({2, 2}, {3, 10, 9, 20})).empty());
}

TEST_CASE("An ONNX model loads from bytes and from a path") {
  const TemporaryFolder folder;
  const auto path = folder.path() / "told_by_content.tflite";
  detail::write_file(path, model_of("Mul"));
  check_product(load_model(path));
  check_product(load_onnx(bytes_of(model_of("Mul"))));
  check_product(load_model(bytes_of(model_of("Mul"))));
  const Graph apart = load_onnx(path);
  std::filesystem::resize_file(path, 0);
  check_product(apart);
}

TEST_CASE("Aligned weights stay in the bytes of their owner, and others are copied") {
  int in_place = 0;
  for (std::size_t shift = 0; shift < sizeof(float); ++shift) {
    const auto file = std::make_shared<const std::string>(model_of("Mul", std::string(shift, ' ')));
    const Graph graph = load_onnx(bytes_of(*file), file);
    in_place += int{file.use_count() > 1};
    check_product(graph);
  }
  CHECK(in_place == 1);
}

TEST_CASE("An ONNX model is described even if its operators are unknown") {
  const ModelDescription description = describe_model(bytes_of(model_of("Mine", "A test")));
  REQUIRE(description.inputs.size() == 1);
  CHECK(description.inputs[0].info == TensorInfo{DataType::float32, {1, 2}});
  CHECK(description.inputs[0].free_axes == std::vector{0});
  CHECK(description.outputs.at(0).name == "y");
  CHECK(description.metadata.at("name") == "tiny");
  CHECK(description.metadata.at("description") == "A test");
  CHECK(description.metadata.at("license") == "MIT");
}

TEST_CASE("A user's converter supplies an ONNX operator") {
  const std::string file = model_of("Mine");
  CHECK_THROWS_AS(load_model(bytes_of(file)), Unsupported);
  LoadOptions options;
  options.converters["Mine"] = [](Graph& graph, const CustomOperator& op) {
    return graph.add_layer(MulParams{}, op.inputs);
  };
  check_product(load_model(bytes_of(file), options));
}

TEST_CASE("Each cut and each changed byte of an ONNX file runs or is refused") {
  const TightLimits tight(1 << 12);
  const auto loops = backend(Reference{});
  const std::string file = model_of("Mul");
  const std::size_t after_graph = file.find(field(8, field(2, 17)));
  for (std::size_t size = 0; size <= after_graph; ++size)
    CHECK_THROWS_AS(load_onnx(bytes_of(file).first(size)), FileError);
  int refusals = 0;
  for (std::size_t at = 0; at < file.size(); ++at) {
    for (const char flipped : {'\x01', '\x06', '\x80', '\xff'}) {
      std::string damaged = file;
      damaged[at] = static_cast<char>(damaged[at] ^ flipped);
      try {
        run_on_zeros(load_onnx(bytes_of(damaged)), loops);
      } catch (const Error&) {
        ++refusals;
      }
    }
  }
  CHECK(refusals > std::ssize(file));
}

}  // namespace
}  // namespace weft::test::onnx_file_test
