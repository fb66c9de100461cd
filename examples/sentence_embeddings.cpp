// Embeds sentences with a BERT-like .onnx model, and prints how alike each is to the first.
//
//     sentence_embeddings MODEL IDS IDS...
//
// Each IDS is one sentence as its token ids, such as "101 1996 4937 7719 102". The model's own tokenizer
// gives those. With Xenova/all-MiniLM-L6-v2 from Hugging Face, the model is onnx/model.onnx.

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <iterator>
#include <numeric>
#include <sstream>
#include <vector>

#include "weft/cpu/context.hpp"
#include "weft/graph.hpp"
#include "weft/graph/backends/cpu.hpp"
#include "weft/onnx.hpp"

namespace {

std::vector<std::int64_t> parse_ids(const char* text) {
  std::istringstream words(text);
  return {std::istream_iterator<std::int64_t>(words), {}};
}

float dot(const std::vector<float>& a, const std::vector<float>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.F);
}

/// The mean of the tokens' vectors, scaled to the length 1. Each sentence has its own length, so none is
/// padded.
std::vector<float> embed(weft::Execution& execution, const std::vector<std::int64_t>& ids) {
  const weft::Shape shape{1, ids.size()};
  const auto tokens = weft::Tensor<std::int64_t>::from(shape, ids);
  const auto mask = weft::Tensor<std::int64_t>::from(shape, std::vector<std::int64_t>(ids.size(), 1));
  const weft::Tensor<std::int64_t> segments(shape);
  execution.bind_input("input_ids", tokens);
  execution.bind_input("attention_mask", mask);
  execution.bind_input("token_type_ids", segments);
  execution.run();

  const weft::TensorView<const float> hidden = execution.output<float>("last_hidden_state");
  std::vector<float> sum(hidden.shape().back());
  for (std::size_t at = 0; at < hidden.size(); ++at) sum[at % sum.size()] += hidden.data()[at];
  const float length = std::sqrt(dot(sum, sum));
  for (float& value : sum) value /= length;
  return sum;
}

}  // namespace

int main(int count, char** arguments) try {
  if (count < 4) {
    std::fputs("usage: sentence_embeddings MODEL IDS IDS...\n", stderr);
    return 2;
  }
  const weft::Cpu cpu({.threads = 2});
  weft::Execution execution(weft::compile(weft::load_onnx(arguments[1]), {weft::backend(cpu)}));
  const std::vector<float> first = embed(execution, parse_ids(arguments[2]));
  for (int sentence = 3; sentence < count; ++sentence)
    std::printf("%.4f  %s\n", dot(first, embed(execution, parse_ids(arguments[sentence]))),
                arguments[sentence]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
