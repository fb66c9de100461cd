#pragma once

// Quantisers write each integer operator as a float one, with a Dequantize before each input and a Quantize
// after the output. These passes find the integer operators again.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "weft/detail/families/map/chain.hpp"
#include "weft/detail/graph/layer_kernels.hpp"
#include "weft/detail/graph/passes/cancel_conversions.hpp"
#include "weft/detail/graph/passes/convolutions.hpp"
#include "weft/detail/graph/passes/merge_identical_layers.hpp"
#include "weft/detail/graph/passes/pack_constant_products.hpp"
#include "weft/detail/graph/passes/precompute_constants.hpp"

namespace weft::inline v1::detail {

inline bool is_fusible_quantization(const Layer& layer) {
  const auto* const params = layer.get_if<QuantizeParams>();
  return params && params->may_fuse && is_8bit(layer.outputs[0].type) &&
         !layer.outputs[0].quantization.is_per_channel();
}

/// The quantised bytes of which a value is the Dequantize, or else `Value{}`.
inline Value dequantized_bytes(const Graph& graph, Value value) {
  const Layer& layer = graph.layer(value.layer);
  if (!layer.get_if<DequantizeParams>()) return {};
  const TensorInfo& stored = graph.info(layer.inputs[0]);
  return is_8bit(stored.type) && stored.quantization.is_quantized() ? layer.inputs[0] : Value{};
}

/// Whether a layer only copies elements of its first input, or adds zeros.
inline bool only_copies(const Layer& layer) {
  if (const auto* const pad = layer.get_if<PadParams>()) return pad->value == 0;
  return is_any_of<ChannelShuffleParams, DepthToSpaceParams, GatherParams, PermuteParams, ReshapeParams,
                   SliceParams, SpaceToDepthParams, SplitterParams, StridedSliceParams, TransposeParams>(
      layer);
}

/// A layer like another, on other inputs and with outputs of one other type. It is not yet in the graph.
inline Layer retyped(const Layer& layer, std::vector<Value> inputs, const TensorInfo& like) {
  Layer copy{.name = layer.name,
             .operation = layer.operation,
             .inputs = std::move(inputs),
             .outputs = layer.outputs};
  for (TensorInfo& output : copy.outputs) output = {like.type, output.shape, like.quantization};
  return copy;
}

inline LayerId add_copy_of(Graph& graph, const Layer& layer) {
  return GraphAccess::add_with_hints(graph, *layer.operation, layer.inputs, layer.name,
                                     Rewriter::types_of(layer.outputs), layer.outputs);
}

/// Moves a Dequantize past a layer that only copies, so that it comes to stand before one that computes.
inline void delay_dequantization(Rewriter& rewriter, LayerId id) {
  Graph& graph = rewriter.graph();
  const Layer& layer = graph.layer(id);
  if (!only_copies(layer)) return;
  std::vector<Value> inputs = layer.inputs;
  inputs[0] = dequantized_bytes(graph, inputs[0]);
  if (!inputs[0] || graph.info(inputs[0]).quantization.is_per_channel()) return;
  const Layer copying = retyped(layer, inputs, graph.info(inputs[0]));
  if (!is_reshape(layer) && !rewriter.stays_with(signature_of(graph, copying), {id})) return;
  const LayerId copied = add_copy_of(graph, copying);
  std::vector<Value> reals;
  for (int slot = 0; slot < std::ssize(layer.outputs); ++slot)
    reals.push_back(graph.add({.type = layer.outputs[slot].type}, DequantizeParams{}, Value{copied, slot}));
  rewriter.bypass(id, reals);
  for (const Value real : reals) rewriter.erase_if_unread(real.layer);
}

/// A float bias in the units of a convolution's sums, unless that overflows.
inline std::optional<Tensor<std::int32_t>> integer_bias(const AnyConstView& bias, const Quantization& input,
                                                        const Quantization& filter) {
  constexpr double largest = 1 << 30;  // leaves as much room for the sums
  Tensor<std::int32_t> result(bias.shape());
  for (Index channel = 0; const float real : real_values(bias)) {
    const double units = std::nearbyint(real / (double{input.scale_at()} * filter.scale_at(channel)));
    if (is_nan(real) || std::abs(units) > largest) return std::nullopt;
    result(channel++) = static_cast<std::int32_t>(units);
  }
  return result;
}

/// Puts the weights of an integer convolution after its input. Returns false if they are not quantised so.
inline bool use_integer_weights(Rewriter& rewriter, std::vector<Value>& inputs, int output_axis) {
  Graph& graph = rewriter.graph();
  if (const Value stored = dequantized_bytes(graph, inputs[filter_slot])) inputs[filter_slot] = stored;
  const TensorInfo& filter = graph.info(inputs[filter_slot]);
  if (!is_8bit(filter.type) || filter.quantization.has_blocks() ||
      (filter.quantization.is_per_channel() && filter.quantization.channel_axis != output_axis))
    return false;
  if (!inputs[bias_slot]) return true;
  if (!rewriter.is_constant(inputs[bias_slot])) return false;
  std::optional<Tensor<std::int32_t>> bias =
      integer_bias(constant_view(rewriter.producer(inputs[bias_slot])), graph.info(inputs[0]).quantization,
                   filter.quantization);
  if (bias) inputs[bias_slot] = graph.constant(std::move(*bias));
  return bias.has_value();
}

/// The layer that computes the same as a float one from the bytes behind its inputs, if there is one. Its
/// output has the type and the quantisation of `result`.
inline std::optional<Layer> integer_form(Rewriter& rewriter, const Layer& layer, const TensorInfo& result) {
  const Graph& graph = rewriter.graph();
  if (!layer.operation || !is_float(layer.outputs[0].type)) return std::nullopt;
  std::vector<Value> inputs = layer.inputs;
  for (Value& input : std::span(inputs).first(layer.first_weight())) {
    input = dequantized_bytes(graph, input);
    if (graph.info(input).type != result.type || graph.info(input).quantization.is_per_channel())
      return std::nullopt;
  }
  bool has_form =
      is_map(*layer.operation) ||
      is_any_of<BatchMatMulParams, BatchNormalizationParams, ConcatParams, MeanParams, Pooling2dParams,
                Pooling3dParams, ReduceParams, ResizeParams, SoftmaxParams>(layer);
  visit_convolution(*layer.operation, [&]<class Params>(const Params& params) {
    const Filter form = Definition<Params>::filter(params, graph.info(inputs[filter_slot]).shape);
    has_form = use_integer_weights(rewriter, inputs, form.output_axis);
  });
  if (!has_form) return std::nullopt;
  return retyped(layer, std::move(inputs), result);
}

/// Whether it is the same to quantise a layer's input as its output.
inline bool commutes_with_quantization(const Layer& layer) {
  if (const auto* const activation = layer.get_if<ActivationParams>())
    return activation->kind == ActivationKind::relu || activation->kind == ActivationKind::bounded_relu;
  return is_any_of<PermuteParams, ReshapeParams, TransposeParams>(layer);
}

/// Replaces a Quantize and the float layer before it by an integer layer. Clamps and rearrangements between
/// the two then work on its bytes, and other passes fuse or cancel them.
inline void fuse_quantization(Rewriter& rewriter, LayerId id) {
  Graph& graph = rewriter.graph();
  const Layer& quantization = graph.layer(id);
  if (!is_fusible_quantization(quantization)) return;
  const TensorInfo& result = quantization.outputs[0];
  if (const Value bytes = dequantized_bytes(graph, quantization.inputs[0])) {
    if (!graph.info(bytes).quantization.is_per_channel())
      rewriter.rewrite(id, QuantizeParams{}, {bytes}, {id});
    return;
  }

  // The float layers, from the last to the first.
  constexpr std::size_t longest = 8;
  std::vector<LayerId> chain;
  std::optional<Layer> integer;
  for (Value value = quantization.inputs[0]; !integer; value = rewriter.producer(value).inputs[0]) {
    if (!rewriter.has_one_reader(value) || chain.size() == longest) return;
    chain.push_back(value.layer);
    integer = integer_form(rewriter, rewriter.producer(value), result);
    if (!integer && !commutes_with_quantization(rewriter.producer(value))) return;
  }
  const std::vector<Value> first_inputs = integer->inputs;
  Value last;
  for (; !chain.empty(); chain.pop_back()) {
    const Layer& real = graph.layer(chain.back());
    if (last) {
      integer = retyped(real, real.inputs, result);
      integer->inputs[0] = last;
    }
    if (!is_reshape(real) && !rewriter.stays_with(signature_of(graph, *integer), {chain.back()})) break;
    last = {add_copy_of(graph, *integer)};
  }
  if (chain.empty()) rewriter.bypass(id, {last});
  rewriter.erase_if_unread(last.layer);
  for (const Value input : first_inputs) rewriter.erase_if_unread(input.layer);
}

/// Runs these passes on a graph that allows them. That comes before quantised constants are widened to
/// floats.
inline void find_integer_operators(Rewriter& rewriter) {
  const std::vector<LayerId> operations = rewriter.graph().layers(LayerKind::operation);
  const auto is_fusible = [&](LayerId id) { return is_fusible_quantization(rewriter.layer(id)); };
  if (std::none_of(operations.begin(), operations.end(), is_fusible)) return;
  precompute_constants(rewriter, [](const Graph& graph, const Layer& layer) {
    return layer.get_if<DequantizeParams>() != nullptr && is_8bit(graph.info(layer.inputs[0]).type);
  });
  merge_identical_layers(rewriter);
  rewriter.apply({cancel_conversions, delay_dequantization, pack_constant_product, fuse_quantization});
}

}  // namespace weft::inline v1::detail
