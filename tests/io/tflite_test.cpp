#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "io/shared_models.hpp"
#include "io/untrusted_model.hpp"
#include "support/backends.hpp"
#include "support/catch.hpp"
#include "support/effort.hpp"
#include "support/random.hpp"
#include "weft/detail/import/tflite/subgraph.hpp"
#include "weft/graph/backends/cpu.hpp"
#include "weft/model.hpp"
#include "weft/tflite.hpp"

namespace weft::test::tflite_test {

namespace {

std::span<const std::byte> bytes_of(const std::string& file) { return std::as_bytes(std::span(file)); }

/// The positions of all bytes but weights, whose values no reader looks at.
std::vector<int> structural_bytes(const std::string& file) {
  constexpr std::size_t smallest_weights = 64;
  const detail::tflite::Model whole(bytes_of(file));
  const detail::tflite::Subgraph model(whole, 0);
  std::vector<bool> is_weight(file.size());
  for (const detail::tflite::FileOperator& op : model.operators()) {
    for (const std::int32_t input : op.inputs) {
      if (input == detail::tflite::no_tensor || model.is_handle(input)) continue;
      const std::span<const std::byte> data = model.tensor(input).data;
      if (data.size() >= smallest_weights)
        std::fill_n(is_weight.begin() + (data.data() - bytes_of(file).data()), data.size(), true);
    }
  }
  std::vector<int> positions;
  for (int position = 0; position < std::ssize(file); ++position) {
    if (!is_weight[position]) positions.push_back(position);
  }
  return positions;
}

std::string damaged(std::string file, const std::vector<int>& positions, Random& random) {
  const auto anywhere = [&] { return positions[random.integer(0, static_cast<int>(positions.size()) - 1)]; };
  if (random.chance(0.1F)) return file.substr(0, anywhere());
  for (int changes = random.integer(1, 3); changes > 0; --changes) {
    char& byte = file[anywhere()];
    byte = static_cast<char>(random.pick({0, 0x7f, 0x80, 0xff, byte + 1, byte - 1, random.integer(0, 0xff)}));
  }
  return file;
}

/// Any other end than a result or one of weft's errors fails the test, or brings it down.
void check_damaged_copies(int copies_of_each, std::int64_t most_macs) {
  if (!have_shared()) return;
  const TightLimits tight(1 << 24);
  const auto backend = weft::backend(cpus().back());
  Random random(1);
  int results = 0;
  int errors = 0;
  for (const nlohmann::json& model : shared_models()) {
    if (model["macs"].get<std::int64_t>() > most_macs) continue;
    const std::string name = model["name"];
    const std::string file = detail::read_file(model_file(name));
    const std::vector<int> positions = structural_bytes(file);
    for (int copy = 0; copy < copies_of_each; ++copy) {
      CAPTURE(name, copy);
      try {
        run_on_zeros(load_tflite(bytes_of(damaged(file, positions, random))), backend);
        ++results;
      } catch (const Error&) {
        ++errors;
      }
    }
  }
  CHECK(results > 0);
  CHECK(errors > 0);
}

}  // namespace

TEST_CASE("What is not a model is refused as such") {
  CHECK_THROWS_WITH(load_tflite("no such model.tflite"), mentions("cannot read no such model.tflite"));
  const std::string file = GENERATE("", "TFL3", "version https://git-lfs.github.com/spec/v1");
  CHECK_THROWS_AS(load_tflite(bytes_of(file)), FileError);
  CHECK_THROWS_WITH(load_tflite(bytes_of(file)), mentions("not a TensorFlow Lite model"));
}

TEST_CASE("A model that is cut short says so") {
  if (!have_shared()) return;
  const std::string file = detail::read_file(model_file("mlperf_kws_int8"));
  for (std::size_t size = 16; size < file.size(); size *= 2) {
    CHECK_THROWS_WITH(load_tflite(bytes_of(file).first(size)), mentions("cut short"));
  }
}

TEST_CASE("A file past the limit is refused") {
  if (!have_shared()) return;
  const TightLimits tight(1 << 24);
  limits().file_bytes = 1000;
  CHECK_THROWS_AS(load_tflite(model_file("mlperf_kws_int8")), ResourceError);
}

TEST_CASE("Constants share one copy of the file, at any alignment of the bytes given") {
  if (!have_shared()) return;
  const std::string shifted = " " + detail::read_file(model_file("mlperf_resnet8_f32"));
  const Graph graph = load_tflite(bytes_of(shifted).subspan(1));
  const std::vector<LayerId> constants = graph.layers(LayerKind::constant);
  REQUIRE(constants.size() > 1);
  for (const LayerId id : constants) CHECK(graph.layer(id).data.use_count() == std::ssize(constants));
}

TEST_CASE("Damaged small models end in a result or an error") {
  check_damaged_copies(effort(200), 10'000'000);
}

TEST_CASE("Damaged subgraphs, variables, shape arithmetic and metadata end in a result or an error") {
  if (!have_shared()) return;
  const TightLimits tight(1 << 20);
  const auto backend = weft::backend(cpus().back());
  Random random(1);
  for (const std::string name :
       {"branch_if", "gru_while", "wake_word", "encoder_free_length", "selfie_segmentation"}) {
    const std::string file = detail::read_file(shared_path("applications/" + name + ".tflite"));
    const std::vector<int> positions = structural_bytes(file);
    const bool has_metadata = name == "selfie_segmentation";
    int errors = 0;
    const int copies = std::max(effort(300), 30);
    for (int copy = 0; copy < copies; ++copy) {
      CAPTURE(name, copy);
      try {
        const std::string bytes = damaged(file, positions, random);
        has_metadata ? void(describe_model(bytes_of(bytes)))
                     : run_on_zeros(load_model(bytes_of(bytes)), backend);
      } catch (const Error&) {
        ++errors;
      }
    }
    CHECK((errors > 0 && errors < copies));
  }
}

TEST_CASE("Damaged models of every size end in a result or an error", "[.thorough]") {
  check_damaged_copies(60, detail::range_of<std::int64_t>.max);
}

}  // namespace weft::test::tflite_test
