// The C interface's own part: handles, statuses and tensors. python_test.py covers what the two share.

#include "weft/c_api.h"

#include <future>
#include <memory>
#include <string>

#include "support/catch.hpp"
#include "support/compare.hpp"
#include "support/shared.hpp"
#include "weft/core/file.hpp"
#include "weft/graph.hpp"
#include "weft/graph/backends/cpu.hpp"
#include "weft/io/npy.hpp"
#include "weft/model.hpp"

namespace weft::test::c_api_test {
namespace {

using ModelHandle = std::unique_ptr<weft_model, decltype(&weft_model_free)>;
using ResultHandle = std::unique_ptr<weft_result, decltype(&weft_result_free)>;

std::string model_path(const std::string& name) {
  return shared_path("models/" + name + "/model.tflite").string();
}

ModelHandle load(const std::string& path, const weft_options& options = {}) {
  weft_model* model = nullptr;
  REQUIRE(weft_model_load(path.c_str(), &options, &model) == WEFT_OK);
  return {model, weft_model_free};
}

weft_tensor first_input(const ModelHandle& model, const void* data = nullptr) {
  const weft_tensor* inputs = nullptr;
  std::size_t count = 0;
  REQUIRE(weft_model_inputs(model.get(), &inputs, &count) == WEFT_OK);
  REQUIRE(count == 1);
  weft_tensor input = inputs[0];
  input.data = data;
  return input;
}

ResultHandle run(const ModelHandle& model, const weft_tensor& input) {
  weft_result* result = nullptr;
  REQUIRE(weft_model_run(model.get(), &input, 1, &result) == WEFT_OK);
  return {result, weft_result_free};
}

const weft_tensor& first_output(const ResultHandle& result) {
  const weft_tensor* outputs = nullptr;
  std::size_t count = 0;
  REQUIRE(weft_result_outputs(result.get(), &outputs, &count) == WEFT_OK);
  REQUIRE(count == 1);
  return outputs[0];
}

AnyConstView view_of_c(const weft_tensor& tensor) {
  const Shape shape(std::span(tensor.shape, static_cast<std::size_t>(tensor.rank)));
  return {tensor.data, {static_cast<DataType>(tensor.type), shape, {tensor.scale, tensor.zero_point}}};
}

void check_failure(weft_status found, weft_status expected, const std::string& cause) {
  CHECK(found == expected);
  CHECK_THAT(weft_last_error(), mentions(cause));
}

TEST_CASE("C gives the outputs of C++, which outlive the model and its bytes") {
  if (!have_shared()) return;
  const std::string name = GENERATE("mlperf_resnet8_f32", "mlperf_vww_int8");
  const AnyTensor image = load_npy(shared_path("models/" + name + "/input_0.npy"));
  Execution execution(compile(load_model(model_path(name)), {backend(Cpu())}));
  execution.bind_input(0, image);
  execution.run();

  std::string bytes = detail::read_file(model_path(name));
  weft_model* loaded = nullptr;
  REQUIRE(weft_model_load_bytes(bytes.data(), bytes.size(), nullptr, &loaded) == WEFT_OK);
  ModelHandle model(loaded, weft_model_free);
  bytes.assign(bytes.size(), '\0');
  weft_tensor input = first_input(model, image.data());
  input.shape[0] = 1;  // the batch is free
  const ResultHandle result = run(model, input);
  model.reset();

  CHECK(first_output(result).name == execution.outputs()[0].name);
  CHECK(view_of_c(first_output(result)).info() == execution.outputs()[0].info);
  CHECK(difference(view_of_c(first_output(result)), execution.output(0)).empty());
}

TEST_CASE("C keeps a model's state through a profile, and resets it") {
  if (!have_shared()) return;
  const ModelHandle model = load(model_path("mnist_lstm_f32"), {.threads = 2});
  const AnyTensor digit = load_npy(shared_path("models/mnist_lstm_f32/input_0.npy"));
  const weft_tensor input = first_input(model, digit.data());
  const auto next = [&] { return AnyTensor(view_of_c(first_output(run(model, input)))); };
  const AnyTensor first = next();
  const AnyTensor second = next();
  CHECK_FALSE(difference(first, second).empty());

  REQUIRE(weft_model_reset_state(model.get()) == WEFT_OK);
  CHECK(difference(next(), first).empty());
  char* table = nullptr;
  REQUIRE(weft_model_profile(model.get(), &input, 1, &table) == WEFT_OK);
  CHECK_THAT(table, mentions("UnidirectionalSequenceLstm"));
  weft_text_free(table);
  CHECK(difference(next(), second).empty());
}

TEST_CASE("C marks the free axes, and takes a size for each") {
  if (!have_shared()) return;
  const ModelHandle model = load(shared_path("applications/encoder_free_length.tflite").string());
  const Tensor<std::int32_t> tokens({2, 5});
  weft_tensor input = first_input(model, tokens.data());
  const weft_tensor* outputs = nullptr;
  std::size_t count = 0;
  REQUIRE(weft_model_outputs(model.get(), &outputs, &count) == WEFT_OK);
  CHECK(outputs[0].shape[0] == WEFT_FREE_EXTENT);

  weft_result* result = nullptr;
  check_failure(weft_model_run(model.get(), &input, 1, &result), WEFT_INVALID_ARGUMENT,
                "[-1, -1], expected a size along each free axis");
  input.name = nullptr;
  input.shape[0] = 2;
  input.shape[1] = 5;
  CHECK(first_output(run(model, input)).shape[0] == 2);
}

TEST_CASE("C reports a model that it cannot load") {
  weft_model* model = reinterpret_cast<weft_model*>(&model);
  check_failure(weft_model_load("no such.onnx", nullptr, &model), WEFT_FILE_ERROR, "no such.onnx");
  CHECK(model == nullptr);
  check_failure(weft_model_load_bytes("plain text", 10, nullptr, &model), WEFT_FILE_ERROR, "model");
  check_failure(weft_model_load_bytes(nullptr, 10, nullptr, &model), WEFT_INVALID_ARGUMENT,
                "`bytes` is null");
  check_failure(weft_model_load(nullptr, nullptr, &model), WEFT_INVALID_ARGUMENT, "`path` is null");
  check_failure(weft_model_load("", nullptr, nullptr), WEFT_INVALID_ARGUMENT, "`model` is null");
  weft_model_free(model);
  if (!have_shared()) return;

  const std::string path = model_path("mnist_lstm_f32");
  const auto load_with = [&](const weft_options& options) {
    return weft_model_load(path.c_str(), &options, &model);
  };
  check_failure(load_with({.backend = "gpu"}), WEFT_INVALID_ARGUMENT, "\"gpu\"");
  check_failure(load_with({.threads = -1}), WEFT_INVALID_ARGUMENT, "threads");
  check_failure(load_with({.signature = "encode"}), WEFT_INVALID_ARGUMENT, "\"encode\"");
  check_failure(load_with({.backend = "opencl", .device = "abacus"}), WEFT_UNSUPPORTED, "abacus");
}

TEST_CASE("C reports a wrong input, and the model still runs") {
  if (!have_shared()) return;
  const ModelHandle model = load(model_path("mnist_lstm_f32"));
  const Tensor<float> digit({1, 28, 29});
  const weft_tensor good = first_input(model, digit.data());
  const auto check_refusal = [&](const std::string& cause, FunctionRef<void(weft_tensor&)> spoil) {
    weft_tensor input = good;
    spoil(input);
    weft_result* result = nullptr;
    check_failure(weft_model_run(model.get(), &input, 1, &result), WEFT_INVALID_ARGUMENT, cause);
  };
  check_refusal("no input named \"digit\"", [](weft_tensor& input) { input.name = "digit"; });
  check_refusal("int32, expected float32", [](weft_tensor& input) { input.type = WEFT_INT32; });
  check_refusal("type 0, expected a weft_type", [](weft_tensor& input) { input.type = 0; });
  check_refusal("rank 7", [](weft_tensor& input) { input.rank = 7; });
  check_refusal("[1, 28, 29], expected [1, 28, 28]", [](weft_tensor& input) { input.shape[2] = 29; });
  check_refusal("null pointer", [](weft_tensor& input) { input.data = nullptr; });
  check_refusal("not aligned",
                [](weft_tensor& input) { input.data = static_cast<const char*>(input.data) + 1; });
  CHECK(first_output(run(model, good)).shape[1] == 10);
}

TEST_CASE("each thread has its own last error") {
  weft_model_reset_state(nullptr);
  const auto elsewhere = [] {
    weft_result_outputs(nullptr, nullptr, nullptr);
    return std::string(weft_last_error());
  };
  CHECK_THAT(std::async(std::launch::async, elsewhere).get(), mentions("is null"));
  CHECK_THAT(weft_last_error(), mentions("`model` is null"));
}

}  // namespace
}  // namespace weft::test::c_api_test
