#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "weft/detail/families/attention/layout.hpp"
#include "weft/detail/families/map/broadcast.hpp"
#include "weft/detail/operator/definition.hpp"
#include "weft/detail/operator/elements.hpp"
#include "weft/ops/attention/params.hpp"

namespace weft::inline v1::detail {

/// The parts of the message for a length that is out of range.
inline constexpr const char* bad_length_found = "Attention: a length is ";
inline constexpr const char* bad_length_limit = ", expected 0 to ";

/// The keys that a query sees, of the `length` that exist. Neither end falls as the query rises.
inline IndexRange visible_keys(const AttentionParams& params, Index query, Index queries, Index length) {
  if (!params.causal) return {0, length};
  const Index first_position =
      params.first_position ? *params.first_position : std::max<Index>(length - queries, 0);
  const Index end = first_position + query + 1;
  const Index start = params.window > 0 ? end - params.window : 0;
  return {std::clamp<Index>(start, 0, length), std::clamp<Index>(end, 0, length)};
}

template <>
struct Definition<AttentionParams> : Defaults<"Attention"> {
  using Types = FloatTypes;
  static constexpr int input_count = variadic;

  static void check_setup(const AttentionParams& params, DataType /*type*/, Infos /*weights*/) {
    constexpr float largest = std::numeric_limits<float>::max();
    require(params.heads >= 0 && params.key_heads >= 0, "the heads are ", params.heads, " and ",
            params.key_heads, ", expected at least 0");
    require(std::abs(params.scale.value_or(1)) <= largest, "scale is ", params.scale.value_or(1),
            ", expected a finite number");
    require(params.soft_cap >= 0 && params.soft_cap <= largest, "soft_cap is ", params.soft_cap,
            ", expected a finite number of at least 0");
    require(params.window >= 0, "window is ", params.window, ", expected at least 0");
    require(params.causal || (params.window == 0 && !params.first_position),
            "window or first_position is set, expected those only with causal");
  }

  static Shape output_shape(const AttentionParams& params, const Operands& operands) {
    return layout(params, operands.inputs).output_shape;
  }

  static void check_types(const AttentionParams& params, const Operands& operands, Infos outputs) {
    const Infos inputs = operands.inputs;
    require(inputs.size() >= 3, "found ", inputs.size(), " inputs, expected a query, a key and a value");
    Defaults::check_types(params, {inputs.first(3)}, outputs);
    if (params.layout ? !params.layout->has_mask : !has_mask(inputs)) return;
    const DataType mask = inputs[AttentionLayout::mask_slot].type;
    require(mask == DataType::boolean || mask == inputs[0].type, "the mask has the type ", mask,
            ", expected bool or ", inputs[0].type);
  }

  static Index macs(const AttentionParams& params, const Operands& operands, Infos /*outputs*/) {
    const AttentionLayout at = layout(params, operands.inputs);
    return at.query_heads() * at.queries * at.keys * (at.size + at.value_size);
  }

  static float scale(const AttentionParams& params, const AttentionLayout& layout) {
    return params.scale.value_or(1 / std::sqrt(static_cast<float>(std::max<Index>(layout.size, 1))));
  }

  static AttentionLayout layout(const AttentionParams& params, Infos inputs) {
    if (params.layout) return *params.layout;
    require(inputs.size() >= 3, "found ", inputs.size(), " inputs, expected a query, a key and a value");
    const auto query = HeadTensor::of(require, inputs[0].shape, params.heads, "the query");
    const Index key_heads =
        params.key_heads == 0 && inputs[1].shape.rank() == 3 ? query.heads : params.key_heads;
    const auto key = HeadTensor::of(require, inputs[1].shape, key_heads, "the key");
    const auto value = HeadTensor::of(require, inputs[2].shape, key.heads, "the value");
    require(key.heads > 0 && query.heads % key.heads == 0, "the query has ", query.heads,
            " heads, expected a multiple of the key's ", key.heads);
    require(key.size == query.size, "the key has heads of the size ", key.size, ", expected ", query.size);
    require(key.batch == query.batch || key.batch == 1, "the key has a batch of ", key.batch,
            ", expected 1 or ", query.batch);
    require(value.batch == key.batch && value.steps == key.steps, "the value has the shape ", inputs[2].shape,
            ", expected the batch and the steps of the key, ", inputs[1].shape);

    HeadTensor output = query;
    output.size = value.size;
    const Index group = query.heads / key.heads;
    AttentionLayout layout{.heads = {query.batch, key.heads, group},
                           .queries = query.steps,
                           .keys = key.steps,
                           .size = query.size,
                           .value_size = value.size,
                           .query = query.rows(group),
                           .key = key.rows(1),
                           .value = value.rows(1),
                           .output = output.rows(group),
                           .output_shape = output.shape()};
    if (has_mask(inputs)) place_mask(layout, inputs[AttentionLayout::mask_slot].shape);
    if (has_lengths(inputs)) place_lengths(layout, inputs.back().shape);
    require(std::ssize(inputs) == 3 + layout.has_mask + layout.has_lengths, "found ", inputs.size(),
            " inputs, expected at most a mask and int32 lengths after the value");
    return layout;
  }

  /// How many keys exist for one batch.
  static Index length(const AttentionLayout& layout, std::span<const AnyConstView> inputs, Index batch) {
    if (!layout.has_lengths) return layout.keys;
    const Index length = data_as<std::int32_t>(inputs.back())[batch * layout.length_stride];
    detail::require(length >= 0 && length <= layout.keys, bad_length_found, length, bad_length_limit,
                    layout.keys);
    return length;
  }

  static void reference(const AttentionParams& params, const ReferenceCall& call) {
    std::vector<TensorInfo> infos;
    std::vector<std::vector<float>> inputs;
    for (const AnyConstView& input : call.inputs) {
      infos.push_back(input.info());
      inputs.push_back(real_values(input));
    }
    const AttentionLayout at = layout(params, infos);
    const auto score = [&](const HeadIndex& head, Index query, Index key) -> double {
      double sum = 0;
      for (Index item = 0; item < at.size; ++item) {
        sum += double{inputs[at.query_slot][at.query.offset(head, query) + item]} *
               inputs[at.key_slot][at.key.offset(head, key) + item];
      }
      sum *= scale(params, at);
      if (params.soft_cap > 0) sum = params.soft_cap * std::tanh(sum / params.soft_cap);
      if (!at.has_mask) return sum;
      const float mask = inputs[at.mask_slot][at.mask.offset(head, query) + key * at.mask_stride];
      // The sum is rounded to float, so that a very low mask swallows the score as it does in a kernel.
      if (infos[at.mask_slot].type != DataType::boolean) return static_cast<float>(sum) + mask;
      return (mask != 0) == at.mask_hides ? params.masked_score : sum;
    };
    for (Index row = 0; row < at.query_heads() * at.queries; ++row) {
      const HeadIndex head = at.head_at(row / at.queries);
      const Index query = row % at.queries;
      const IndexRange keys = visible_keys(params, query, at.queries, length(at, call.inputs, head[0]));
      std::vector<double> shares;
      for (Index key = keys.first; key < keys.last; ++key) shares.push_back(score(head, query, key));
      turn_into_shares(shares);
      for (Index item = 0; item < at.value_size; ++item) {
        double sum = 0;
        for (Index key = keys.first; key < keys.last; ++key)
          sum += shares[key - keys.first] * inputs[at.value_slot][at.value.offset(head, key) + item];
        store_real(call.outputs[0], at.output.offset(head, query) + item, static_cast<float>(sum));
      }
    }
  }

 private:
  static bool has_lengths(Infos inputs) { return inputs.size() > 3 && inputs.back().type == DataType::int32; }
  static bool has_mask(Infos inputs) { return inputs.size() > (has_lengths(inputs) ? 4 : 3); }

  static void place_mask(AttentionLayout& layout, const Shape& mask) {
    const Shape scores{layout.heads[0], layout.heads[1] * layout.group(), layout.queries, layout.keys};
    Strides strides{};
    Index reach = 1;
    for (int axis = scores.rank() - 1; axis >= 0; --axis) {
      const Index extent = aligned_extent(mask, axis, scores.rank());
      require(mask.rank() <= scores.rank() && (extent == 1 || extent == scores[axis]),
              "the mask has the shape ", mask, ", expected one that broadcasts to ", scores);
      strides[axis] = extent == 1 ? 0 : reach;
      reach *= extent;
    }
    layout.has_mask = true;
    layout.mask = {.head_strides = {strides[0], layout.group() * strides[1], strides[1]},
                   .step_stride = strides[2]};
    layout.mask_stride = strides[3];
  }

  static void place_lengths(AttentionLayout& layout, const Shape& lengths) {
    require(lengths.rank() <= 1 && (lengths.size() == 1 || lengths.size() == layout.heads[0]),
            "the lengths have the shape ", lengths, ", expected [1] or [", layout.heads[0], "]");
    layout.has_lengths = true;
    layout.length_stride = lengths.size() == 1 ? 0 : 1;
  }

  /// A softmax that gives zeros where all the scores are minus infinity.
  static void turn_into_shares(std::vector<double>& scores) {
    double largest = std::numeric_limits<float>::lowest();
    for (const double score : scores) largest = std::max(largest, score);
    double total = 0;
    for (double& score : scores) total += score = std::exp(score - largest);
    for (double& score : scores) score = total == 0 ? 0 : score / total;
  }
};

}  // namespace weft::inline v1::detail
