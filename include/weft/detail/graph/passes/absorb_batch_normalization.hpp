#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "weft/detail/graph/layer_kernels.hpp"
#include "weft/detail/graph/passes/convolutions.hpp"
#include "weft/ops/batch_normalization.hpp"

namespace weft::inline v1::detail {

using ChannelAffine = Definition<BatchNormalizationParams>::Affine;

/// The inputs of a convolution whose output channels, along `axis` of its filter, go through `affine`.
inline std::vector<Value> scaled_inputs(Rewriter& rewriter, const Layer& convolution, int axis,
                                        ChannelAffine affine) {
  const Layer& filter = rewriter.producer(convolution.inputs[filter_slot]);
  const Shape& shape = filter.outputs[0].shape;
  auto scaled = Tensor<float>::from(shape, real_values(constant_view(filter)));
  const Index stride = shape.size(axis + 1, shape.rank());
  for (Index position = 0; float& weight : scaled) weight *= affine.scale[position++ / stride % shape[axis]];
  if (const Value bias = convolution.inputs[bias_slot]) {
    for (Index channel = 0; const float value : real_values(constant_view(rewriter.producer(bias)))) {
      affine.shift[channel] += value * affine.scale[channel];
      ++channel;
    }
  }
  return {convolution.inputs[0], rewriter.graph().constant(std::move(scaled), filter.name),
          rewriter.graph().constant(Tensor<float>::from({shape[axis]}, affine.shift))};
}

/// Absorbs a BatchNormalization into the filter and the bias of the float convolution before it.
inline void absorb_batch_normalization(Rewriter& rewriter, LayerId id) {
  const Layer& layer = rewriter.layer(id);
  const auto* const normalization = layer.get_if<BatchNormalizationParams>();
  if (!normalization || layer.facts.is_guessed || !is_float(layer.outputs[0].type) ||
      !rewriter.has_one_reader(layer.inputs[0]))
    return;
  const Layer& convolution = rewriter.producer(layer.inputs[0]);
  const auto has_constant_weights = [&](const Layer& weighted) {
    return std::all_of(weighted.inputs.begin() + 1, weighted.inputs.end(),
                       [&](Value weight) { return !weight || rewriter.is_constant(weight); });
  };
  visit_convolution(convolution, [&]<class Params>(Params params) {
    const int rank = layer.outputs[0].shape.rank();
    int channel_axis = rank - 1;
    if constexpr (requires { params.layout; }) channel_axis = params.layout == Layout::nhwc ? rank - 1 : 1;
    const TensorInfo& filter = rewriter.graph().info(convolution.inputs[filter_slot]);
    if (params.activation != Clamp{} || (normalization->axis + rank) % rank != channel_axis ||
        !is_float(filter.type) || !has_constant_weights(layer) || !has_constant_weights(convolution)) {
      return;
    }
    // A filter that other layers share would be stored once more for each.
    const Value shared = convolution.inputs[filter_slot];
    const std::size_t bytes = filter.shape.size() * sizeof(float);
    const Filter form = Definition<Params>::filter(params, filter.shape);
    if (!rewriter.has_one_reader(shared) || !rewriter.budget().can_spare(bytes) ||
        rewriter.graph().info(layer.inputs[1]).shape.size() != form.outputs)
      return;
    rewriter.budget().charge(bytes);
    std::vector<AnyConstView> statistics;
    for (const Value weight : std::span(layer.inputs).subspan(1))
      statistics.push_back(constant_view(rewriter.producer(weight)));
    const std::vector<Value> inputs =
        scaled_inputs(rewriter, convolution, form.output_axis,
                      Definition<BatchNormalizationParams>::affine(*normalization, statistics));
    params.activation = normalization->activation;
    rewriter.rewrite(id, params, inputs, {layer.inputs[0].layer});
    for (const Value input : inputs) rewriter.erase_if_unread(input.layer);
  });
}

}  // namespace weft::inline v1::detail
