#pragma once

#include <vector>

#include "weft/detail/families/gemm/residual_conv2d.hpp"
#include "weft/detail/graph/layer_kernels.hpp"
#include "weft/detail/graph/passes/convolutions.hpp"
#include "weft/ops/dynamic_conv2d.hpp"
#include "weft/ops/dynamic_fully_connected.hpp"

namespace weft::inline v1::detail {

/// The weights of a product of float activations, if they are 8-bit constants. Otherwise null.
inline const TensorInfo* hybrid_weights(const Rewriter& rewriter, const Layer& layer) {
  const bool is_product =
      layer.get_if<FullyConnectedParams>() != nullptr || layer.get_if<Conv2dParams>() != nullptr;
  if (!is_product || layer.outputs[0].type != DataType::float32 ||
      has_computed_weights(rewriter.graph(), layer))
    return nullptr;
  const TensorInfo& weights = rewriter.graph().info(layer.inputs[filter_slot]);
  return is_8bit(weights.type) ? &weights : nullptr;
}

/// Lets a hybrid layer quantise its activations. With few weights, that would cost more than it saves.
inline void quantize_dynamically(Rewriter& rewriter, LayerId id) {
  constexpr Index fewest_weights = 256;
  const Layer& layer = rewriter.layer(id);
  const TensorInfo* const weights = hybrid_weights(rewriter, layer);
  if (weights == nullptr || weights->shape.size() < fewest_weights) return;
  const std::vector<Value> inputs = layer.inputs;
  if (const auto* const product = layer.get_if<FullyConnectedParams>()) {
    rewriter.rewrite(id, DynamicFullyConnectedParams{*product}, inputs, {id});
  } else if (const auto* const conv = layer.get_if<Conv2dParams>(); conv->layout == Layout::nhwc) {
    rewriter.rewrite(id, DynamicConv2dParams{*conv}, inputs, {id});
  }
}

/// On a few pixels, the time of a hybrid 1x1 convolution goes into reading weights. `FullyConnected` is the
/// same product, and keeps those in 8 bits.
inline void keep_weights_narrow(Rewriter& rewriter, LayerId id) {
  constexpr Index most_pixels = 4;
  const Layer& layer = rewriter.layer(id);
  const auto* const conv = layer.get_if<Conv2dParams>();
  const TensorInfo* const weights = hybrid_weights(rewriter, layer);
  if (conv == nullptr || weights == nullptr || !is_pointwise(*conv, weights->shape)) return;
  if (layer.outputs[0].shape.size(0, 3) > most_pixels) return;
  const TensorInfo matrix{weights->type, {weights->shape[0], weights->shape[3]}, weights->quantization};
  const FullyConnectedParams product{.activation = conv->activation, .keep_dims = true};
  std::vector<Value> inputs = layer.inputs;
  const Layer& filter = rewriter.producer(inputs[filter_slot]);
  inputs[filter_slot] = rewriter.graph().constant({constant_view(filter).data(), matrix}, filter.data);
  if (!rewriter.rewrite(id, product, inputs, {id})) rewriter.erase_if_unread(inputs[filter_slot].layer);
}

}  // namespace weft::inline v1::detail
