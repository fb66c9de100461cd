#pragma once

// The operators of transformers.

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

#include "weft/detail/import/onnx/normalization.hpp"

namespace weft::inline v1::detail::onnx {

/// A layer or RMS normalisation. A scale or a bias that the operator cannot take as a weight follows it.
template <class Params>
Term normalized(const Term& x, const Params& params, const Term& scale, const Term& bias) {
  const auto is_weight = [&](const Term& term) { return !term || (term.is_fixed() && term.rank() == 1); };
  if (params.axis == -1 && is_weight(scale) && is_weight(bias)) return x.apply(params, {scale, bias});
  const Term scaled = cast(x, DataType::float32).apply(params) * cast(scale, DataType::float32);
  return cast(bias ? scaled + cast(bias, DataType::float32) : scaled, x.type());
}

template <class Params>
Terms convert_normalization(const Node& node) {
  const int axis = node[0].axis(node.integer("axis", -1));
  const bool is_last = axis == node[0].rank() - 1;
  const Params params{is_last ? -1 : axis, epsilon_of(node), !is_last};
  if constexpr (!Definition<Params>::centers)
    return cast(normalized(node[0], params, node[1], {}), node[1].type());
  const Term result = normalized(node[0], params, node[1], node.optional(2));
  if (!node.wants(1) && !node.wants(2)) return result;
  const Term x = cast(node[0], DataType::float32);
  const std::vector<int> axes = axes_between(axis, x.rank());
  const Term mean = reduce(ReduceKind::mean, x, axes);
  const Term variance = reduce(ReduceKind::mean, x.apply(SquaredDifferenceParams{}, mean), axes);
  return {result, mean, 1 / square_root(variance + params.epsilon)};
}

/// Rotates the first input by the cosines, the sines and any positions. Where nothing gives the number of
/// heads, each is as long as the tables rotate.
inline Term rotated(const Node& node, const Terms& angles) {
  require_rank(node[0], 3, 4);
  require_rank(angles[0], 2, 3);
  const int length = node.integer("rotary_embedding_dim", 0);
  const auto set = [length](RotaryEmbeddingParams& params, const Sizes& sizes) {
    const Shape& input = sizes.inputs[0].shape;
    const Index turned = 2 * sizes.inputs[1].shape.back();
    if (input.rank() == 3 && params.heads == 0)
      params.heads = static_cast<int>(input[2] / std::max<Index>(turned, 1));
    const Index size = input.back() / std::max(params.heads, 1);
    require(turned == (length > 0 ? length : size), "the tables rotate ", turned, " elements, expected ",
            length > 0 ? length : size);
  };
  const RotaryEmbeddingParams params{node[0].rank() == 3 ? node.integer("num_heads", 0) : 0,
                                     node.flag("interleaved")};
  return node[0].apply(with_sizes(params, 0, set), angles);
}

inline Terms convert_rotary_embedding(const Node& node) { return rotated(node, node.inputs().from(1)); }

/// An `Attention` in which, if it is causal, the first query follows the keys of `past`. That may be left
/// out.
inline Term attend(AttentionParams params, const Terms& inputs, const Term& past) {
  const Site& site = inputs[0].site();
  if (params.causal) params.first_position = 0;
  if (!params.causal || !past) return site.add(params, inputs)[0];
  const auto set = [](AttentionParams& resolved, const Sizes& sizes) {
    resolved.first_position = sizes.integer(0);
  };
  return site.add(from_values(params, 1, set), inputs.then(extent(past, 2)))[0];
}

/// A bias that is shorter than the keys hides the rest.
inline Term padded_to_keys(const Term& bias, const Term& keys) {
  require_rank(bias, 1, 4);
  const auto set = [rank = bias.rank()](PadParams& params, const Sizes& sizes) {
    params.pads.after.assign(rank, 0);
    params.pads.after.back() = std::max(sizes.integer(0) - static_cast<int>(sizes.inputs[0].shape.back()), 0);
  };
  return bias.apply(with_sizes(PadParams{.value = -infinity}, 1, set), extent(keys, 2));
}

/// Attention's queries, keys or values as [batch, heads, length, size].
inline Term by_heads(const Node& node, int slot, std::string_view heads) {
  require_rank(node[slot], 3, 4);
  return node[slot].rank() == 4 ? node[slot]
                                : transpose(split_axis(node[slot], 2, node.integer(heads)), {0, 2, 1, 3});
}

/// Repeats each head of the keys or the values for the heads of the queries that share it.
inline Term shared_heads(const Term& x, const Term& queries) {
  if (x.has_fixed_shape() && queries.has_fixed_shape() && x.shape()[1] == queries.shape()[1]) return x;
  return gather(x, positions(queries, 1) / (extent(queries, 1) / extent(x, 1)), 1);
}

/// What is added to the scores: the mask, and minus infinity where a query may not see a key. It may be left
/// out. It leaves the windows to an operator that `is_causal`.
inline Term attention_bias(const Node& node, const Term& queries, const Term& keys, bool is_causal = false) {
  Term bias;
  const auto allow_only = [&](const Term& allowed) {
    bias = select(allowed, bias ? bias : queries.like(0), -infinity);
  };
  if (node.has(3)) {
    const Term mask = node[3];
    require_rank(mask, 1, 4);
    bias = mask.type() == DataType::boolean ? select(mask, queries.like(0), -infinity)
                                            : cast(mask, queries.type());
    if (node.opset() >= 24) bias = padded_to_keys(bias, keys);
  }
  const Term used_keys = node.has(6) ? along_axis(node[6], 0, 4) : Term{};
  if (used_keys) allow_only(positions(keys, 2) < used_keys);
  const int behind = node.integer("left_window_size", -1);
  const int ahead = node.flag("is_causal") ? 0 : node.integer("right_window_size", -1);
  if (is_causal || (behind < 0 && ahead < 0)) return bias;
  Term places = along_axis(positions(queries, 2), 0, 2);
  if (node.has(4)) places = places + extent(node[4], 2);
  if (used_keys) places = places + (used_keys - extent(queries, 2));
  const Term lead = positions(keys, 2) - places;
  if (behind >= 0) allow_only(lead >= -behind);
  if (ahead >= 0) allow_only(lead <= ahead);
  return bias;
}

/// `queries`, `keys` and `values` are by heads. The operator reads the node's own inputs where it can.
inline Term fused_attention(const Node& node, const Term& queries, const Term& keys, const Term& values) {
  AttentionParams params{.heads = node[0].rank() == 3 ? node.integer("q_num_heads") : 0,
                         .key_heads = node[1].rank() == 3 ? node.integer("kv_num_heads") : 0,
                         .causal = node.flag("is_causal") && !node.has(6),
                         .soft_cap = std::max(node.real("softcap", 0), 0.0F)};
  if (node.attribute("scale") != nullptr) params.scale = node.real("scale", 1);
  if (params.causal) params.window = std::clamp(node.integer("left_window_size", -1), -1, to_the_end - 1) + 1;
  const Terms inputs{node[0], node.has(4) ? keys : node[1], node.has(5) ? values : node[2]};
  const Term bias = attention_bias(node, queries, keys, params.causal);
  return attend(params, bias ? inputs.then(bias) : inputs, node.optional(4));
}

/// It is spelled out only for a node that wants the scores.
inline Terms convert_attention(const Node& node) {
  const Term queries = by_heads(node, 0, "q_num_heads");
  const auto with_past = [&](int slot, int past) {
    const Term present = by_heads(node, slot, "kv_num_heads");
    return node.has(past) ? concat({node[past], present}, 2) : present;
  };
  const Term keys = with_past(1, 4);
  const Term values = with_past(2, 5);
  if (!node.wants(3)) return {fused_attention(node, queries, keys, values), keys, values};
  const Term scale = node.attribute("scale") != nullptr
                         ? queries.like(node.real("scale", 1))
                         : 1 / square_root(cast(extent(queries, 3), queries.type()));
  const Term products =
      queries.apply(BatchMatMulParams{.transpose_right = true}, shared_heads(keys, queries)) * scale;
  const float cap = node.real("softcap", 0);
  const Term capped = cap > 0 ? activate(products, {ActivationKind::tanh, cap, 1 / cap}) : products;
  const Term bias = attention_bias(node, queries, keys);
  const Term scores = bias ? capped + bias : capped;
  Term weights = scores.apply(SoftmaxParams{});
  if (bias) weights = select(reduce(ReduceKind::max, bias, {-1}) > -infinity, weights, 0);
  const Term heads = weights.apply(BatchMatMulParams{}, shared_heads(values, queries));
  const std::array stages{products, capped, scores, weights};
  const int stage = node.integer("qk_matmul_output_mode", 0);
  require(stage >= 0 && stage < std::ssize(stages), "qk_matmul_output_mode is ", stage, ", expected 0 to 3");
  return {node[0].rank() == 4 ? heads : merge_axes(transpose(heads, {0, 2, 1, 3}), 2, 4), keys, values,
          stages[stage]};
}

inline constexpr auto transformer_converters = std::to_array<Converter>({
    {"Attention", convert_attention,
     "is_causal kv_num_heads left_window_size q_num_heads qk_matmul_output_mode right_window_size scale "
     "softcap softmax_precision",
     Domain::wide},
    {"LayerNormalization", convert_normalization<LayerNormalizationParams>, "axis epsilon stash_type",
     Domain::stored},
    {"RMSNormalization", convert_normalization<RmsNormalizationParams>, "axis epsilon stash_type",
     Domain::stored},
    {"RotaryEmbedding", convert_rotary_embedding, "interleaved num_heads rotary_embedding_dim",
     Domain::stored},
    // ONNX Runtime's tools write this one into ONNX's own domain.
    {"SimplifiedLayerNormalization", convert_normalization<RmsNormalizationParams>, "axis epsilon stash_type",
     Domain::stored},
});

}  // namespace weft::inline v1::detail::onnx
