#include <cstdlib>
#include <filesystem>
#include <random>

#include "graph/support.hpp"
#include "io/shared_models.hpp"
#include "support/allocations.hpp"
#include "support/shared.hpp"
#include "weft/core/file.hpp"
#include "weft/io/dot.hpp"
#include "weft/tflite.hpp"

namespace weft::test::whole_models_test {
namespace {

/// The SVG that Graphviz makes of some DOT.
std::string rendered(const std::string& dot) {
  const std::filesystem::path file =
      std::filesystem::temp_directory_path() / detail::text("weft-", std::random_device{}());
  detail::write_file(file, dot);
  const int status =
      std::system(detail::text("dot -Tsvg '", file.string(), "' -o '", file.string(), ".svg'").c_str());
  std::filesystem::remove(file);
  REQUIRE(status == 0);
  std::string svg = detail::read_file(file.string() + ".svg");
  std::filesystem::remove(file.string() + ".svg");
  return svg;
}

TEST_CASE("Graphviz draws a graph, whatever its names hold") {
  Graph graph;
  const Value x = graph.input<float>("x", {2, 3});
  graph.add(MulParams{}, x, graph.constant(Tensor<float>({3}), R"(a<b> & "c" \N é)"));
  graph.output("bad \xff\xc3 \x01 ]]> bytes", graph.add({std::string(30000, 'x') + "end"}, ExpParams{}, x));
  const std::string svg = rendered(to_dot(graph));
  CHECK_THAT(svg, mentions(R"(a&lt;b&gt; &amp; &quot;c&quot; \N é)"));
  CHECK_THAT(svg, mentions("bad ?? ? ]]&gt; bytes"));
  CHECK_THAT(svg, mentions("xend"));
  CHECK_THAT(svg, mentions("float32[2, 3]"));
}

TEST_CASE("each shared model has a tight arena, runs without allocating, and can be drawn") {
  if (!have_shared()) return;
  int models = 0;
  for (const nlohmann::json& model : shared_models()) {
    const std::string name = model["name"];
    INFO(name);
    const Graph graph = load_tflite(model_file(name));
    const Network network = compile(graph, {cpu_backend()});
    CHECK(static_cast<double>(network.arena_bytes()) <= 1.15 * static_cast<double>(network.live_bytes()));

    Execution execution(network);
    std::vector<AnyTensor> inputs;
    for (const Port& port : network.inputs()) execution.bind_input(port.name, inputs.emplace_back(port.info));
    execution.run();
    CHECK(count_allocations([&] { execution.run(); }) == 0);

    CHECK_THAT(rendered(to_dot(graph)), mentions("Output"));
    CHECK_THAT(rendered(to_dot(network)), mentions("on cpu"));
    ++models;
  }
  CHECK(models > 0);
}

TEST_CASE("float models give nearly the same results in fp16") {
  if (!have_shared()) return;
  const std::string model = GENERATE("mlperf_resnet8_f32", "mnist_lstm_f32", "dtln_hybrid", "blazeface_fp16");
  INFO(model);
  const Graph graph = load_tflite(shared_path("models") / model / "model.tflite");
  const Network halved = compile(graph, {cpu_backend()}, {.fp16 = true});
  // A conversion keeps its name when it becomes the last link of a chain.
  const std::vector<LayerProfile> rows = halved.layers();
  const auto converts_back = [](const LayerProfile& row) {
    return row.name.starts_with("ConvertFp16ToFp32");
  };
  CHECK(std::count_if(rows.begin(), rows.end(), converts_back) >= std::ssize(halved.outputs()));
  check_agreement(halved, compile(graph, {cpu_backend()}), 1e-2);
}

}  // namespace
}  // namespace weft::test::whole_models_test
