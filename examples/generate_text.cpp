// Continues a text with a small language model, on a graph that is built by hand (see networks/llama.hpp).
//
//     hf download HuggingFaceTB/SmolLM2-135M-Instruct config.json model.safetensors --local-dir smol
//     generate_text smol "504 3575 282 4649 314" --tokens 20
//
// A prompt is token ids, from the model's own tokenizer, and so is what follows it. Each token is the
// likeliest one.

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <iterator>
#include <numeric>
#include <sstream>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>

#include "networks/llama.hpp"
#include "weft/cpu/context.hpp"
#include "weft/graph/backends/cpu.hpp"
#include "weft/io/npy.hpp"

namespace {

struct Settings {
  std::filesystem::path folder;
  std::vector<std::string> prompts;
  int tokens = 32;
  int bits = 4;
  int threads = weft::available_threads();
  std::string logits_file;
};

class Generator {
 public:
  Generator(const Settings& settings, const weft::networks::Safetensors& file)
      : config_(nlohmann::json::parse(weft::detail::read_file(settings.folder / "config.json"))),
        embeddings_(file.read("model.embed_tokens.weight", {config_.vocabulary, config_.width})),
        execution_(weft::compile(weft::networks::LlamaBuilder(config_, file, settings.bits).build(),
                                 {weft::backend(weft::Cpu({.threads = settings.threads}))},
                                 {.dynamic_quantization = true})) {}

  void restart() { length_ = 0; }

  /// Reads some more tokens, and returns the logits of the next.
  weft::TensorView<const float> read(const std::vector<int>& tokens) {
    const auto count = static_cast<int>(tokens.size());
    weft::detail::require(count > 0 && length_ + count <= config_.capacity, "the text has ", length_ + count,
                          " tokens, expected 1 to ", config_.capacity);
    weft::Tensor<float> rows({1, count, config_.width});
    for (int step = 0; const int token : tokens) {
      weft::detail::require(token >= 0 && token < config_.vocabulary, "a token is ", token,
                            ", expected 0 to ", config_.vocabulary - 1);
      std::copy_n(&embeddings_(token, 0), config_.width, &rows(0, step++, 0));
    }
    weft::Tensor<std::int32_t> positions({1, count});
    std::iota(positions.begin(), positions.end(), length_);
    const auto start = weft::Tensor<std::int32_t>::from({3}, {0, length_, 0});
    const auto length = weft::Tensor<std::int32_t>::from({1}, {length_ += count});
    execution_.bind_input("embeddings", rows);
    execution_.bind_input("positions", positions);
    execution_.bind_input("start", start);
    execution_.bind_input("length", length);
    execution_.run();
    return execution_.output<float>("logits");
  }

  int likeliest() const { return execution_.output<std::int32_t>("likeliest").data()[0]; }

 private:
  weft::networks::LlamaConfig config_;
  weft::Tensor<float> embeddings_;
  weft::Execution execution_;
  int length_ = 0;
};

/// Prints the tokens that follow a prompt, and on standard error the speed.
void generate(Generator& generator, const std::string& text, const Settings& settings) {
  using Clock = std::chrono::steady_clock;
  std::istringstream words(text);
  const std::vector<int> prompt{std::istream_iterator<int>(words), {}};
  weft::detail::require(words.eof(), "the prompt is \"", text, "\", expected token ids");
  std::vector<float> all_logits;
  const auto timed_step = [&](const std::vector<int>& tokens) {
    const Clock::time_point start = Clock::now();
    const weft::TensorView<const float> logits = generator.read(tokens);
    const std::chrono::duration<double> time = Clock::now() - start;
    if (!settings.logits_file.empty())
      all_logits.insert(all_logits.end(), logits.data(), logits.data() + logits.size());
    std::printf("%d ", generator.likeliest());
    return time.count();
  };
  generator.restart();
  const double reading = timed_step(prompt);
  double writing = 0;
  for (int count = 1; count < settings.tokens; ++count) writing += timed_step({generator.likeliest()});
  std::printf("\n");
  std::fprintf(stderr, "Read %.1f tokens a second, and wrote %.1f\n",
               static_cast<double>(prompt.size()) / reading,
               writing > 0 ? (settings.tokens - 1) / writing : 0);
  if (!settings.logits_file.empty()) {
    const weft::Shape shape{settings.tokens, all_logits.size() / settings.tokens};
    weft::save_npy(settings.logits_file, weft::TensorView<const float>(all_logits.data(), shape));
  }
}

}  // namespace

int main(int count, char** arguments) try {
  Settings settings;
  CLI::App app("Continues a text with a language model of the Llama family");
  app.add_option("FOLDER", settings.folder, "It holds config.json and model.safetensors")->required();
  app.add_option("PROMPT", settings.prompts, "Token ids with spaces between them. Each prompt starts afresh")
      ->required();
  app.add_option("--tokens", settings.tokens, "How many to write")->check(CLI::PositiveNumber);
  app.add_option("--bits", settings.bits, "Of a weight")->check(CLI::IsMember({4, 8, 32}));
  app.add_option("--threads", settings.threads);
  app.add_option("--logits", settings.logits_file, "Write those of each new token to this .npy file");
  CLI11_PARSE(app, count, arguments);

  Generator generator(settings, weft::networks::Safetensors(settings.folder / "model.safetensors"));
  for (const std::string& prompt : settings.prompts) generate(generator, prompt, settings);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
