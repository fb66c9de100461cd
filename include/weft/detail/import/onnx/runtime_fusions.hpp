#pragma once

// The fused operators that ONNX Runtime's tools write into transformers, as its CPU kernels compute them.

#include <algorithm>
#include <array>
#include <initializer_list>
#include <optional>
#include <string_view>

#include "weft/detail/import/onnx/block_products.hpp"
#include "weft/detail/import/onnx/transformer.hpp"

namespace weft::inline v1::detail::onnx {

inline constexpr std::string_view runtime_domain = "com.microsoft";

inline void refuse_inputs_from(const Node& node, int first) {
  for (int slot = first; slot < node.input_count(); ++slot)
    require<Unsupported>(!node.has(slot), "input ", slot, " is given, expected only those before ", first);
}

/// The only input, plus a bias if there is one.
template <ActivationKind Kind>
Terms convert_biased(const Node& node) {
  return activate(node.has(1) ? node[0] + node[1] : node[0], {Kind});
}

inline Terms convert_quick_gelu(const Node& node) {
  return node[0] * activate(node[0] * node.real("alpha", 1.702F), {ActivationKind::sigmoid});
}

/// The sum that is normalised is the fourth output.
template <class Params>
Terms convert_skip_normalization(const Node& node) {
  constexpr bool has_beta = Definition<Params>::centers;
  constexpr int bias_slot = has_beta ? 4 : 3;
  const Term sum = (node.has(bias_slot) ? node[0] + node[bias_slot] : node[0]) + node[1];
  const Params params{.epsilon = node.real("epsilon", 1e-12F)};
  return {normalized(sum, params, node[2], has_beta ? node.optional(3) : Term{}), {}, {}, sum};
}

/// A list of one position is that of the first step.
inline Terms convert_runtime_rotary(const Node& node) {
  require<Unsupported>(!node.flag("is_packed_batching") && node.real("scale", 1) == 1,
                       "is_packed_batching or scale is set, expected neither");
  require_rank(node[0], 3, 4);
  require(node[1].rank() == 2 || node[1].shape().size() == 1, "the positions have the shape ",
          node[1].shape(), ", expected [1] or rank 2");
  const Term steps = node[1].rank() == 2 ? node[1] : positions(node[0], -2) + node[1];
  return rotated(node, {node[2], node[3], steps});
}

/// A scale of 0 stands for the default.
inline std::optional<float> score_scale(const Node& node) {
  const float scale = node.real("scale", 0);
  return scale != 0 ? std::optional(scale) : std::nullopt;
}

/// From [batch, steps, heads * size] to [batch, heads, steps, size].
inline Term heads_first(const Term& x, int heads) {
  return x.rank() == 4 ? x : transpose(split_axis(x, 2, heads), {0, 2, 1, 3});
}

/// What a MultiHeadAttention adds to the scores of padding. Its mask has the number of keys of each batch, or
/// is positive for the keys that count.
inline Term padding_bias(const Node& node, const Term& keys) {
  const Term mask = cast(node[4], DataType::int64);
  require_rank(mask, 1, 3);
  const Term counts = mask.rank() == 1 ? positions(keys, -2) < along_axis(mask, 0, 4)
                                       : unsqueeze(mask, axes_between(1, 5 - mask.rank())) > 0;
  return select(counts, keys.like(0), node.real("mask_filter_value", -10000));
}

inline Terms convert_multi_head_attention(const Node& node) {
  refuse_inputs_from(node, 8);
  require<Unsupported>(node[0].rank() == 3 && node.has(1) && node.has(2) && node[1].rank() <= 4,
                       "the query, the key and the value are packed together, expected three tensors");
  const int heads = node.integer("num_heads");
  Terms operands{node[0], node[1], node[2]};
  if (node.has(3)) {
    const auto set = [](SplitterParams& params, const Sizes& sizes) {
      params = {.sizes = {sizes.integer(0), sizes.integer(0), -1}};
    };
    const Terms biases =
        node.site().add(from_values(SplitterParams{.parts = 3}, 1, set), {node[3], extent(node[0], 2)});
    // Keys and values that come by heads have had their biases already.
    for (int slot = 0; slot < 3; ++slot) {
      if (operands[slot].rank() == 3) operands[slot] = operands[slot] + biases[slot];
    }
  }
  for (const int slot : {1, 2}) {
    const int past = slot + 5;
    if (node.has(past) || node.wants(slot)) operands[slot] = heads_first(operands[slot], heads);
    if (node.has(past)) operands[slot] = concat({node[past], operands[slot]}, 2);
  }
  Term bias = node.has(4) ? padding_bias(node, operands[1]) : Term{};
  if (node.has(5)) bias = bias ? bias + node[5] : node[5];
  const AttentionParams params{
      .heads = heads, .causal = node.flag("unidirectional"), .scale = score_scale(node)};
  return {attend(params, bias ? operands.then(bias) : operands, node.optional(6)), operands[1], operands[2]};
}

/// The caches of a GroupQueryAttention, in which each batch has a length of its own. The new steps follow
/// those that a batch had, and zeros follow them.
class RaggedCaches {
 public:
  /// `firsts` is [batch]: how many steps each had. `past` is a cache as it came, or is left out.
  RaggedCaches(const Term& fresh, const Term& past, const Term& firsts, const Term& total) {
    const auto count_up = [](const Sizes& sizes) {
      const Index had = sizes.inputs.size() > 1 ? sizes.inputs[1].shape[2] : 0;
      const Index most = had + sizes.inputs[0].shape[2];
      require(sizes.integer(0) >= 0 && sizes.integer(0) <= most, "the total length is ", sizes.integer(0),
              ", expected 0 to ", most);
      return tabulate<Index>({std::max<Index>(sizes.integer(0), had)},
                             [](const Coordinates& at) { return at[0]; });
    };
    const Term places =
        planned(DataType::int64, 1, past ? Terms{fresh, past} : Terms{fresh}, total, count_up);
    const Term had = past ? extent(past, 2) : places.like(0);
    const Term steps = extent(fresh, 2);
    const Term first = along_axis(firsts, 0, 3);
    const Term step = select(places < first, places, minimum(places - first, steps) + had);
    const Term head =
        along_axis(positions(fresh, 0), 0, 3) * extent(fresh, 1) + along_axis(positions(fresh, 1), 0, 2);
    rows_ = head * (had + steps + 1) + step;
  }

  /// Both tensors are [batch, heads, steps, size].
  Term append(const Term& fresh, const Term& past) const {
    const Term with_zeros = fresh.apply(PadParams{.pads = {.after = {0, 0, 1, 0}}});
    return gather(merge_axes(past ? concat({past, with_zeros}, 2) : with_zeros, 0, 3), rows_);
  }

 private:
  /// For each row of a new cache, its place among the rows of the old cache, the new steps and a step of
  /// zeros.
  Term rows_;
};

/// The query, the key and the value, which may come side by side in one tensor.
inline Terms grouped_operands(const Node& node, int heads, int key_heads) {
  require_rank(node[0], 3, 3);
  if (node.has(1)) return {node[0], node[1], node[2]};
  const auto set = [heads, key_heads](SplitterParams& params, const Sizes& sizes) {
    const auto size = static_cast<int>(sizes.inputs[0].shape[2] / (Index{heads} + 2 * Index{key_heads}));
    params = {.axis = 2, .sizes = {heads * size, key_heads * size, key_heads * size}};
  };
  return node.site().add(with_sizes(SplitterParams{.axis = 2, .parts = 3}, 0, set), node[0]);
}

/// The positions of the new steps. Of those that are given, a first prompt reads only the very first.
inline Term step_positions(const Node& node, const Term& firsts) {
  const Term steps = positions(node[0], 1);
  if (!node.has(9)) return along_axis(firsts, 0, 2) + steps;
  const Term is_prompt = equal(cast(reshape(node[6], {}), DataType::int64), extent(node[0], 1));
  return select(is_prompt, pick(pick(node[9], 0, 0), 0, 0) + steps, node[9]);
}

inline Terms convert_group_query_attention(const Node& node) {
  refuse_inputs_from(node, 11);
  require<Unsupported>(node.integer("smooth_softmax", 0) != 1 && !node.flag("qk_output"),
                       "smooth_softmax or qk_output is set, expected neither");
  const AttentionParams params{.heads = node.integer("num_heads"),
                               .key_heads = node.integer("kv_num_heads"),
                               .causal = node.flag("causal", true),
                               .scale = score_scale(node),
                               .window = std::max(node.integer("local_window_size", -1), 0),
                               .soft_cap = node.real("softcap", 0)};
  require(params.heads > 0 && params.key_heads > 0, "the heads are ", params.heads, " and ", params.key_heads,
          ", expected at least 1");
  Terms operands = grouped_operands(node, params.heads, params.key_heads);
  const Term lengths = reshape(cast(node[5], DataType::int32), {ReshapeParams::infer}) + 1;
  const Term firsts = maximum(cast(lengths, DataType::int64) - extent(node[0], 1), 0);
  if (node.flag("do_rotary")) {
    const Terms angles{node[7], node[8], step_positions(node, firsts)};
    const bool interleaves = node.flag("rotary_interleaved");
    operands[0] = operands[0].apply(RotaryEmbeddingParams{params.heads, interleaves}, angles);
    operands[1] = operands[1].apply(RotaryEmbeddingParams{params.key_heads, interleaves}, angles);
  }
  const Term keys = heads_first(operands[1], params.key_heads);
  if (node.has(3)) require_rank(node[3], 4, 4);
  const RaggedCaches caches(keys, node.optional(3), firsts, node[6]);
  operands[1] = caches.append(keys, node.optional(3));
  operands[2] = caches.append(heads_first(operands[2], params.key_heads), node.has(3) ? node[4] : Term{});
  if (node.has(10)) operands.push_back(padded_to_keys(node[10], operands[1]));
  return {node.site().add(params, operands.then(lengths))[0], operands[1], operands[2]};
}

/// Those of `runtime_domain`.
inline constexpr auto runtime_converters = std::to_array<Converter>({
    {"BiasGelu", convert_biased<ActivationKind::gelu>, "", Domain::wide},
    {"FastGelu", convert_biased<ActivationKind::gelu_tanh>, "", Domain::wide},
    {"Gelu", convert_biased<ActivationKind::gelu>},
    {"GroupQueryAttention", convert_group_query_attention,
     "causal do_rotary kv_num_heads local_window_size num_heads qk_output rotary_interleaved scale "
     "smooth_softmax softcap",
     Domain::stored},
    {"MatMulNBits", convert_mat_mul_n_bits, "K N accuracy_level bits block_size", Domain::stored},
    {"MultiHeadAttention", convert_multi_head_attention, "mask_filter_value num_heads scale unidirectional",
     Domain::stored},
    {"QuickGelu", convert_quick_gelu, "alpha", Domain::wide},
    {"RotaryEmbedding", convert_runtime_rotary,
     "interleaved is_packed_batching num_heads rotary_embedding_dim scale", Domain::stored},
    {"SkipLayerNormalization", convert_skip_normalization<LayerNormalizationParams>, "epsilon", Domain::wide},
    {"SkipSimplifiedLayerNormalization", convert_skip_normalization<RmsNormalizationParams>, "epsilon",
     Domain::wide},
});

}  // namespace weft::inline v1::detail::onnx
