#pragma once

// A language model of the Llama family, such as SmolLM2, from the files that Hugging Face publishes.
//
// A run takes the embeddings of any number of new tokens, appends their keys and values to the caches, and
// gives the logits of the token that follows.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <nlohmann/json.hpp>

#include "networks/safetensors.hpp"
#include "weft/graph.hpp"
#include "weft/ops.hpp"

namespace weft::networks {

struct LlamaConfig {
  int width = 0;
  int inner_width = 0;
  int layers = 0;
  int heads = 0;
  int key_heads = 0;
  int vocabulary = 0;
  float epsilon = 0;
  double rotary_base = 0;
  /// The most tokens that the caches hold.
  int capacity = 0;

  explicit LlamaConfig(const nlohmann::json& file)
      : width(file.at("hidden_size")),
        inner_width(file.at("intermediate_size")),
        layers(file.at("num_hidden_layers")),
        heads(file.at("num_attention_heads")),
        key_heads(file.at("num_key_value_heads")),
        vocabulary(file.at("vocab_size")),
        epsilon(file.at("rms_norm_eps")),
        rotary_base(file.at("rope_theta")),
        capacity(std::min(file.at("max_position_embeddings").get<int>(), 2048)) {
    const bool is_plain = file.at("model_type") == "llama" && file.at("hidden_act") == "silu" &&
                          file.value("rope_scaling", nlohmann::json()).is_null() &&
                          !file.value("attention_bias", false) && !file.value("mlp_bias", false);
    detail::require(is_plain && heads > 0,
                    "the model is no plain Llama: expected SiLU, no biases and no rope_scaling");
  }

  int head_size() const { return width / heads; }
};

class LlamaBuilder {
 public:
  /// With 32 bits the weights stay floats.
  LlamaBuilder(const LlamaConfig& config, const Safetensors& file, int bits)
      : config_(config), file_(file), bits_(bits) {}

  Graph build() && {
    Value flow = graph_.input("embeddings", {DataType::float32, {1, 1, config_.width}}, {1});
    positions_ = graph_.input("positions", {DataType::int32, {1, 1}}, {1});
    start_ = graph_.input<std::int32_t>("start", {3});
    length_ = graph_.input<std::int32_t>("length", {1});
    cosines_ = angles([](double angle) { return std::cos(angle); });
    sines_ = angles([](double angle) { return std::sin(angle); });
    for (int layer = 0; layer < config_.layers; ++layer) {
      const std::string name = "model.layers." + std::to_string(layer) + '.';
      flow = graph_.add(AddParams{}, flow,
                        attend(name + "self_attn.", normalize(name + "input_layernorm", flow)));
      // Only the last token needs the rest.
      if (layer + 1 == config_.layers)
        flow = graph_.add(StridedSliceParams{{0, -1, 0}, {0, 0, 0}, {1, 1, 1}, 0, 7}, flow);
      flow = graph_.add(AddParams{}, flow,
                        feed_forward(name + "mlp.", normalize(name + "post_attention_layernorm", flow)));
    }
    const std::string head = file_.contains("lm_head.weight") ? "lm_head" : "model.embed_tokens";
    const Value logits = project(normalize("model.norm", flow), {{head, config_.vocabulary}})[0];
    graph_.output("logits", logits);
    graph_.output("likeliest", graph_.add({.type = DataType::int32}, ArgMinMaxParams{}, logits));
    return std::move(graph_);
  }

 private:
  struct Projection {
    std::string name;
    int outputs;
  };

  Value angles(double (*function)(double)) {
    const int pairs = config_.head_size() / 2;
    Tensor<float> table({config_.capacity, pairs});
    for (int pair = 0; pair < pairs; ++pair) {
      const double frequency = std::pow(config_.rotary_base, -1.0 * pair / pairs);
      for (int step = 0; step < config_.capacity; ++step)
        table(step, pair) = static_cast<float>(function(step * frequency));
    }
    return graph_.constant(std::move(table));
  }

  Value normalize(const std::string& name, Value x) {
    const Value scale = graph_.constant(file_.read(name + ".weight", {config_.width}));
    return graph_.add(RmsNormalizationParams{.epsilon = config_.epsilon}, x, scale, Value{});
  }

  /// Several projections of one input are one product, whose result is split.
  std::vector<Value> project(Value x, const std::vector<Projection>& projections) {
    const std::int64_t inputs = graph_.info(x).shape.back();
    SplitterParams parts{.axis = -1};
    int outputs = 0;
    for (const Projection& projection : projections) outputs += parts.sizes.emplace_back(projection.outputs);
    Tensor<float> weights({outputs, inputs});
    for (float* next = weights.data(); const Projection& projection : projections) {
      const Tensor<float> part = file_.read(projection.name + ".weight", {projection.outputs, inputs});
      next = std::copy(part.begin(), part.end(), next);
    }
    const Value stored = bits_ == 32 ? graph_.constant(std::move(weights))
                                     : graph_.constant(quantize_weights(weights, {.bits = bits_}));
    const Value y = graph_.add({.name = projections[0].name}, FullyConnectedParams{.keep_dims = true}, x,
                               stored, Value{});
    return projections.size() == 1 ? std::vector{y} : graph_.add_layer(parts, {y});
  }

  /// Returns the cache with the new steps in it.
  Value append(const std::string& name, Value steps) {
    const Value cache =
        graph_.variable(name, {DataType::float32, {1, config_.capacity, graph_.info(steps).shape.back()}});
    const Value updated = graph_.add(UpdateSliceParams{}, cache, steps, start_);
    graph_.assign(cache, updated);
    return updated;
  }

  Value attend(const std::string& name, Value x) {
    const int key_width = config_.key_heads * config_.head_size();
    const std::vector<Value> parts = project(
        x, {{name + "q_proj", config_.width}, {name + "k_proj", key_width}, {name + "v_proj", key_width}});
    const auto rotate = [&](Value steps, int heads) {
      return graph_.add(RotaryEmbeddingParams{heads}, steps, cosines_, sines_, positions_);
    };
    const Value keys = append(name + "keys", rotate(parts[1], config_.key_heads));
    const Value values = append(name + "values", parts[2]);
    const AttentionParams params{.heads = config_.heads, .key_heads = config_.key_heads, .causal = true};
    const Value mixed = graph_.add(params, rotate(parts[0], config_.heads), keys, values, length_);
    return project(mixed, {{name + "o_proj", config_.width}})[0];
  }

  Value feed_forward(const std::string& name, Value x) {
    const std::vector<Value> parts =
        project(x, {{name + "gate_proj", config_.inner_width}, {name + "up_proj", config_.inner_width}});
    const Value gated =
        graph_.add(MulParams{}, graph_.add(ActivationParams{ActivationKind::silu}, parts[0]), parts[1]);
    return project(gated, {{name + "down_proj", config_.width}})[0];
  }

  const LlamaConfig& config_;
  const Safetensors& file_;
  int bits_;
  Graph graph_;
  Value positions_;
  Value start_;
  Value length_;
  Value cosines_;
  Value sines_;
};

}  // namespace weft::networks
