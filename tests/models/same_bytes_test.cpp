// Quantised arithmetic is the same on every processor, so a checksum taken on one holds on all the others.

#include <cstdint>
#include <span>

#include "io/shared_models.hpp"
#include "support/backends.hpp"
#include "support/catch.hpp"
#include "weft/graph.hpp"
#include "weft/graph/backends/cpu.hpp"
#include "weft/io/npy.hpp"
#include "weft/tflite.hpp"

namespace weft::test::same_bytes_test {
namespace {

/// FNV-1a.
std::uint64_t checksum(const AnyConstView& tensor) {
  std::uint64_t sum = 0xcbf29ce484222325;
  for (const std::uint8_t byte : std::span(detail::data_as<std::uint8_t>(tensor), tensor.info().bytes()))
    sum = (sum ^ byte) * 0x100000001b3;
  return sum;
}

/// Nearly all the probabilities are 0, so the logits show far more of a difference.
void add_logits(Graph& graph) {
  for (const LayerId id : graph.layers(LayerKind::operation)) {
    if (graph.layer(id).get_if<SoftmaxParams>() != nullptr) graph.output("logits", graph.layer(id).inputs[0]);
  }
}

TEST_CASE("MobileNetV2 in int8 gives the bytes that it gives on x86") {
  if (!have_shared()) return;
  Graph graph = load_tflite(model_file("mobilenet_v2_int8"));
  add_logits(graph);
  const AnyTensor image = load_npy(model_file("mobilenet_v2_int8", "input_0.npy"));
  for (const Cpu& cpu : cpus()) {
    CAPTURE(to_string(cpu.isa()), cpu.threads());
    Execution execution(compile(graph, {backend(cpu)}));
    execution.bind_input(0, image);
    execution.run();
    CHECK(checksum(execution.output("logits")) == 0x33213e60609bd9df);
    CHECK(checksum(execution.output(0)) == 0xbd2103be1c973bea);
  }
}

}  // namespace
}  // namespace weft::test::same_bytes_test
