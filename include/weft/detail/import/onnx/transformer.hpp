#pragma once

// The operators of transformers.

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

#include "weft/detail/import/onnx/normalization.hpp"

namespace weft::inline v1::detail::onnx {

inline std::vector<int> normalized_axes(const Node& node, const Term& x) {
  return axes_between(x.axis(node.integer("axis", -1)), x.rank());
}

inline Terms convert_layer_normalization(const Node& node) {
  const Term x = cast(node[0], DataType::float32);
  const std::vector<int> axes = normalized_axes(node, x);
  const Term mean = reduce(ReduceKind::mean, x, axes);
  const Term centred = x - mean;
  const Term deviation = square_root(reduce(ReduceKind::mean, centred * centred, axes) + epsilon_of(node));
  const Term scaled = centred / deviation * cast(node[1], DataType::float32);
  return {cast(node.has(2) ? scaled + cast(node[2], DataType::float32) : scaled, node[0].type()), mean,
          node.wants(2) ? 1 / deviation : Term{}};
}

inline Terms convert_rms_normalization(const Node& node) {
  const Term x = cast(node[0], DataType::float32);
  const Term size = square_root(reduce(ReduceKind::mean, x * x, normalized_axes(node, x)) + epsilon_of(node));
  return cast(x / size * cast(node[1], DataType::float32), node[1].type());
}

inline Terms convert_rotary_embedding(const Node& node) {
  const Term given = node[0];
  require_rank(given, 3, 4);
  const Term x = given.rank() == 3 ? split_axis(given, 2, node.integer("num_heads")) : given;
  const auto angles = [&](int slot) {
    return unsqueeze(node.has(3) ? gather(node[slot], node[3]) : node[slot],
                     std::vector{given.rank() == 3 ? 2 : 1});
  };
  const Term cosines = angles(1);
  const Term sines = angles(2);
  const int length = node.integer("rotary_embedding_dim", 0);
  const Term turning = length > 0 ? slice(x, {.axis = 3, .end = length}) : x;
  const bool interleaves = node.flag("interleaved");
  const Terms halves = interleaves ? Terms{slice(turning, {.axis = 3, .step = 2}),
                                           slice(turning, {.axis = 3, .begin = 1, .step = 2})}
                                   : node.site().add(SplitterParams{.axis = 3, .parts = 2}, turning);
  const Term real = halves[0] * cosines - halves[1] * sines;
  const Term imaginary = halves[0] * sines + halves[1] * cosines;
  const Term turned = merge_axes(real.apply(StackParams{interleaves ? 4 : 3}, imaginary), 3, 5);
  const Term whole = length > 0 ? concat({turned, slice(x, {.axis = 3, .begin = length})}, 3) : turned;
  return given.rank() == 3 ? merge_axes(whole, 2, 4) : whole;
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
/// out.
inline Term attention_bias(const Node& node, const Term& queries, const Term& keys) {
  Term bias;
  const auto allow_only = [&](const Term& allowed) {
    bias = select(allowed, bias ? bias : queries.like(0), -infinity);
  };
  if (node.has(3)) {
    const Term mask = node[3];
    require_rank(mask, 1, 4);
    // A mask that is shorter than the keys hides the rest.
    const auto set = [rank = mask.rank()](PadParams& params, const Sizes& sizes) {
      params.pads.after.assign(rank, 0);
      params.pads.after.back() =
          std::max(sizes.integer(0) - static_cast<int>(sizes.inputs[0].shape.back()), 0);
    };
    bias = mask.type() == DataType::boolean ? select(mask, queries.like(0), -infinity)
                                            : cast(mask, queries.type());
    if (node.opset() >= 24)
      bias = bias.apply(with_sizes(PadParams{.value = -infinity}, 1, set), extent(keys, 2));
  }
  const Term used_keys = node.has(6) ? along_axis(node[6], 0, 4) : Term{};
  if (used_keys) allow_only(positions(keys, 2) < used_keys);
  const int behind = node.integer("left_window_size", -1);
  const int ahead = node.flag("is_causal") ? 0 : node.integer("right_window_size", -1);
  if (behind < 0 && ahead < 0) return bias;
  Term places = along_axis(positions(queries, 2), 0, 2);
  if (node.has(4)) places = places + extent(node[4], 2);
  if (used_keys) places = places + (used_keys - extent(queries, 2));
  const Term lead = positions(keys, 2) - places;
  if (behind >= 0) allow_only(lead >= -behind);
  if (ahead >= 0) allow_only(lead <= ahead);
  return bias;
}

inline Terms convert_attention(const Node& node) {
  const Term queries = by_heads(node, 0, "q_num_heads");
  const auto with_past = [&](int slot, int past) {
    const Term present = by_heads(node, slot, "kv_num_heads");
    return node.has(past) ? concat({node[past], present}, 2) : present;
  };
  const Term keys = with_past(1, 4);
  const Term values = with_past(2, 5);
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
    {"LayerNormalization", convert_layer_normalization, "axis epsilon stash_type", Domain::stored},
    {"RMSNormalization", convert_rms_normalization, "axis epsilon stash_type", Domain::stored},
    {"RotaryEmbedding", convert_rotary_embedding, "interleaved num_heads rotary_embedding_dim", Domain::wide},
});

}  // namespace weft::inline v1::detail::onnx
