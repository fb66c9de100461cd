// <weft/model.hpp>: signatures, descriptions and converters of the user's.

#include "weft/model.hpp"

#include <cstring>
#include <string>

#include "graph/support.hpp"
#include "io/untrusted_model.hpp"
#include "support/shared.hpp"
#include "weft/tflite.hpp"

namespace weft::test::model_test {
namespace {

std::filesystem::path application(const std::string& name) {
  return shared_path("applications/" + name + ".tflite");
}

TEST_CASE("a signature names the ports, which answer to their tensors' names too") {
  if (!have_shared()) return;
  const ModelDescription main = describe_model(application("lyra_quantizer"));
  CHECK(main.signatures == Names{"decode", "encode"});
  CHECK(main.inputs.at(0).alias == "encoding_indices");
  Execution decoder(compile(load_tflite(application("lyra_quantizer")), {cpu_backend()}));
  CHECK(decoder.input("encoding_indices").data() == decoder.input(main.inputs[0].name).data());

  const LoadOptions encode{.signature = "encode"};
  const ModelDescription described = describe_model(application("lyra_quantizer"), encode);
  Execution encoder(compile(load_model(application("lyra_quantizer"), encode), {cpu_backend()}));
  CHECK(encoder.inputs().at(1).name == "input_frames");
  CHECK(described.inputs.at(1).name == "input_frames");
  CHECK(encoder.input(described.inputs[1].alias).shape() == Shape{1, 1, 64});
  CHECK_THROWS_WITH(load_model(application("lyra_quantizer"), {.signature = "nope"}),
                    mentions("[decode, encode]"));
}

TEST_CASE("a description has free axes, metadata and labels") {
  if (!have_shared()) return;
  const ModelDescription mel = describe_model(application("mel_spectrogram"));
  CHECK(mel.inputs.at(0).info == TensorInfo{DataType::float32, {1, 1}});
  CHECK(mel.inputs[0].free_axes == std::vector{0, 1});
  CHECK(mel.metadata.empty());

  std::string file = " " + detail::read_file(application("yamnet"));
  const auto misaligned = std::as_bytes(std::span(file)).subspan(1);
  const ModelDescription yamnet = describe_model(misaligned);
  CHECK(yamnet.outputs.at(0).labels.size() == 521);
  CHECK(yamnet.outputs[0].labels.at(0) == "Speech");
  CHECK(yamnet.metadata.contains("name"));
  CHECK_FALSE(describe_model(application("selfie_segmentation")).outputs.at(0).labels.empty());

  file[file.rfind("Speech")] = 's';
  CHECK_THROWS_WITH(describe_model(misaligned), mentions("yamnet_label_list.txt is damaged"));
}

TEST_CASE("a user's converter takes a custom operator") {
  if (!have_shared()) return;
  LoadOptions options;
  std::size_t option_bytes = 0;
  options.converters["Convolution2DTransposeBias"] = [&](Graph& graph, const CustomOperator& op) {
    option_bytes = op.options.size();
    return std::vector{graph.add(FillParams{op.outputs.at(0).shape})};
  };
  const Network network = compile(load_model(application("selfie_segmentation"), options), {cpu_backend()});
  CHECK(option_bytes > 0);
  CHECK(floats(run_seeded(network)[0]) == Floats(256 * 256, 0.5F));

  options.converters.begin()->second = [](Graph&, const CustomOperator&) { return std::vector<Value>{}; };
  CHECK_THROWS_WITH(load_model(application("selfie_segmentation"), options),
                    mentions("it has 1 outputs, expected 0"));
}

TEST_CASE("a file that cannot be mapped is refused as one that cannot be read") {
  CHECK_THROWS_WITH(load_model("no such model.tflite"), mentions("cannot read no such model.tflite"));
  CHECK_THROWS_AS(describe_model(std::filesystem::temp_directory_path()), FileError);
}

TEST_CASE("resetting an execution gives its variables their first values") {
  if (!have_shared()) return;
  Execution execution(compile(load_model(application("wake_word")), {cpu_backend()}));
  const AnyTensor first = execution.state(0);
  detail::copy_view(Random(1).tensor(execution.inputs()[0].info), execution.input("input_audio"));
  execution.run();
  CHECK_FALSE(difference(execution.state(0), first).empty());
  execution.reset_state();
  CHECK(difference(execution.state(0), first).empty());
}

TEST_CASE("the models that are made to take all memory meet the limits") {
  if (!have_shared()) return;
  const auto run = [](const std::string& name) {
    run_on_zeros(load_model(shared_path("faults/limits/" + name + ".tflite")), cpu_backend());
  };
  const TightLimits restorer(limits().tensor_elements);
  limits().weight_bytes = limits().arena_bytes = 16 << 20;
  CHECK_THROWS_AS(run("filled_weights"), ResourceError);
  CHECK_THROWS_AS(run("doubled_constant"), ResourceError);
  CHECK_NOTHROW(run("one_weight_many_readers"));
}

TEST_CASE("the subgraphs of an execution meet the arena limit together") {
  if (!have_shared()) return;
  const Network network = compile(load_model(application("gru_while")), {cpu_backend()});
  const TightLimits restorer(limits().tensor_elements);
  limits().arena_bytes = 12'000;
  Execution execution(network);
  execution.input(0);
  CHECK_THROWS_WITH(execution.run(), mentions("the loops and branches need"));
}

TEST_CASE("a residual that comes to broadcast gives the same result with and without passes") {
  if (!have_shared()) return;
  const auto result = [](bool optimize) {
    Execution execution(compile(load_model(shared_path("faults/residual_broadcast.tflite")), {cpu_backend()},
                                {.optimize = optimize}));
    const std::array inputs{Random(1).tensor({DataType::float32, {2, 2, 2, 1}}),
                            Random(2).tensor({DataType::float32, {1, 2, 2, 1}})};
    for (const int input : {0, 1}) execution.bind_input(input, inputs[input]);
    execution.run();
    return floats(execution.output(0));
  };
  CHECK(result(true).size() == 8);
  CHECK(result(true) == result(false));
}

}  // namespace
}  // namespace weft::test::model_test
