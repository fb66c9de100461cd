#pragma once

// A layer that scales and shifts each channel by constants becomes part of the filter and the bias of a float
// convolution next to it.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "weft/detail/families/map/chain.hpp"
#include "weft/detail/graph/layer_kernels.hpp"
#include "weft/detail/graph/passes/convolutions.hpp"

namespace weft::inline v1::detail {

/// `activation(x * scale + shift)`, with an entry in both lists for each channel.
struct ChannelAffine {
  std::vector<float> scale;
  std::vector<float> shift;
  Clamp activation{};

  bool scales() const {
    return std::any_of(scale.begin(), scale.end(), [](float factor) { return factor != 1; });
  }
  bool shifts() const {
    return std::any_of(shift.begin(), shift.end(), [](float term) { return term != 0; });
  }
};

/// What a tensor is known to keep at all sizes: at least `rank` axes, and `count` channels along the one that
/// lies `inner_axes` before the last. If `is_fixed` is not set, a single channel may broadcast in their
/// place.
struct Channels {
  Index count = 0;
  int rank = 0;
  int inner_axes = 0;
  bool is_fixed = true;
};

/// One value for each channel, from a finite constant that broadcasts to no more than that.
inline std::optional<std::vector<float>> channel_values(const Rewriter& rewriter, Value value,
                                                        const Channels& channels) {
  const Shape& shape = rewriter.graph().info(value).shape;
  if (!rewriter.is_constant(value) || shape.rank() > channels.rank) return std::nullopt;
  const int axis = shape.rank() - 1 - channels.inner_axes;
  const bool has_channels = axis >= 0 && shape[axis] == channels.count && shape.size() == channels.count;
  if (shape.size() != 1 && !(has_channels && channels.is_fixed)) return std::nullopt;
  std::vector<float> values = real_values(constant_view(rewriter.producer(value)));
  if (!std::all_of(values.begin(), values.end(), is_finite)) return std::nullopt;
  values.resize(channels.count, float{values[0]});
  return values;
}

/// What a layer does to the input in a slot, if that is such a map.
inline std::optional<ChannelAffine> as_channel_affine(const Rewriter& rewriter, const Layer& layer, int slot,
                                                      const Channels& channels) {
  if (const auto* const normalization = layer.get_if<BatchNormalizationParams>()) {
    const int rank = layer.outputs[0].shape.rank();
    if (slot != 0 || layer.facts.is_guessed || has_computed_weights(rewriter.graph(), layer) ||
        (normalization->axis + rank) % rank != rank - 1 - channels.inner_axes ||
        rewriter.graph().info(layer.inputs[1]).shape.size() != channels.count)
      return std::nullopt;
    auto [scale, shift] =
        Definition<BatchNormalizationParams>::affine(*normalization, weight_views(rewriter.graph(), layer));
    return ChannelAffine{std::move(scale), std::move(shift), normalization->activation};
  }
  const auto all = [&](float value) { return std::vector(channels.count, value); };
  if (const auto* const activation = layer.get_if<ActivationParams>()) {
    if (activation->kind != ActivationKind::linear) return std::nullopt;
    return ChannelAffine{all(activation->alpha), all(activation->bias)};
  }
  std::optional<ChannelAffine> affine;
  visit_params<AddParams, SubParams, MulParams, DivParams>(layer, [&]<class Params>(const Params& params) {
    std::optional<std::vector<float>> values = channel_values(rewriter, layer.inputs[1 - slot], channels);
    if (!values) return;
    constexpr bool subtracts = std::is_same_v<Params, SubParams>;
    constexpr bool divides = std::is_same_v<Params, DivParams>;
    for (float& value : *values) {
      if (divides && (slot != 0 || !is_valid_scale(std::abs(value)) || !is_valid_scale(std::abs(1 / value))))
        return;
      if (divides) value = 1 / value;
      if (subtracts && slot == 0) value = -value;
    }
    if (divides || std::is_same_v<Params, MulParams>) {
      affine = {*values, all(0), params.activation};
    } else {
      affine = {all(subtracts && slot == 1 ? -1 : 1), *values, params.activation};
    }
  });
  return affine;
}

/// A float convolution's constant weights, as they are being changed.
class EditedWeights {
 public:
  EditedWeights(Rewriter& rewriter, const Layer& convolution, const Filter& form)
      : rewriter_(rewriter), form_(form), filter_(convolution.inputs[filter_slot]), bias_(form.outputs) {
    if (const Value bias = convolution.inputs[bias_slot])
      bias_ = real_values(constant_view(rewriter.producer(bias)));
  }

  /// A filter that other layers share would be stored once more for each.
  bool can_scale() const {
    const TensorInfo& info = rewriter_.graph().info(filter_);
    return is_float(info.type) && rewriter_.has_one_reader(filter_) &&
           rewriter_.budget().can_spare(info.shape.size() * sizeof(float));
  }

  void map_outputs(const ChannelAffine& affine) {
    for (Index output = 0; output < form_.outputs; ++output)
      bias_[output] = bias_[output] * affine.scale[output] + affine.shift[output];
    if (!affine.scales()) return;
    load();
    for_each_weight([&](float& weight, Index output, Index /*input*/) { weight *= affine.scale[output]; });
  }

  void map_inputs(const ChannelAffine& affine) {
    load();
    std::vector<double> sums(bias_.begin(), bias_.end());
    for_each_weight([&](float& weight, Index output, Index input) {
      sums[output] += double{weight} * affine.shift[input];
      weight *= affine.scale[input];
    });
    std::copy(sums.begin(), sums.end(), bias_.begin());
  }

  /// Has a layer compute the convolution of `input` with the new weights. Returns whether it does.
  bool rewrite(LayerId id, const Operation& operation, Value input, LayerId convolution) {
    Graph& graph = rewriter_.graph();
    if (weights_) {
      const TensorInfo info{DataType::float32, graph.info(filter_).shape};
      filter_ = graph.constant({weights_->data(), info}, weights_, rewriter_.producer(filter_).name);
    }
    const Value bias = graph.constant(Tensor<float>::from({form_.outputs}, bias_));
    const bool is_done = rewriter_.rewrite(id, operation, {input, filter_, bias}, {convolution});
    for (const Value weight : {filter_, bias}) rewriter_.erase_if_unread(weight.layer);
    return is_done;
  }

 private:
  void load() {
    const AnyConstView filter = constant_view(rewriter_.producer(filter_));
    rewriter_.budget().charge(filter.size() * sizeof(float));
    weights_ = std::make_shared<std::vector<float>>(real_values(filter));
  }

  /// Calls `visit(weight, output channel, input channel)`.
  void for_each_weight(const auto& visit) {
    for (Index output = 0; output < form_.outputs; ++output) {
      const Index first_input = output / form_.group_outputs() * form_.inputs;
      for (Index tap = 0; tap < form_.taps(); ++tap) {
        float* const first = weights_->data() + form_.offset(output, tap, 0);
        for (Index input = 0; input < form_.inputs; ++input)
          visit(first[input * form_.input_stride], output, first_input + input);
      }
    }
  }

  Rewriter& rewriter_;
  Filter form_;
  Value filter_;
  std::shared_ptr<std::vector<float>> weights_;
  std::vector<float> bias_;
};

/// Those of the output of a convolution of this rank.
template <class Params>
Channels output_channels(const Params& params, const Filter& form, int rank) {
  if constexpr (std::is_same_v<Params, FullyConnectedParams>) {
    return {form.outputs, params.keep_dims ? 1 : rank};
  } else {
    return {form.outputs, rank, params.layout == Layout::nhwc ? 0 : rank - 2};
  }
}

inline bool has_constant_float_weights(const Graph& graph, const Layer& convolution) {
  return is_float(convolution.outputs[0].type) && !has_computed_weights(graph, convolution);
}

/// Absorbs such a layer into the convolution before it.
inline void absorb_affine_output(Rewriter& rewriter, LayerId id) {
  const Layer& layer = rewriter.layer(id);
  bool is_done = false;
  for (int slot = 0; !is_done && slot < std::min(layer.first_weight(), 2); ++slot) {
    const Value convolved = layer.inputs[slot];
    const Layer& convolution = rewriter.producer(convolved);
    visit_any_convolution(convolution, [&]<class Params>(Params params, const auto& rebuild) {
      if (params.activation != Clamp{} || !rewriter.has_one_reader(convolved) ||
          !has_constant_float_weights(rewriter.graph(), convolution))
        return;
      const Filter form =
          Definition<Params>::filter(params, rewriter.graph().info(convolution.inputs[filter_slot]).shape);
      const std::optional<ChannelAffine> affine = as_channel_affine(
          rewriter, layer, slot, output_channels(params, form, convolution.outputs[0].shape.rank()));
      if (!affine) return;
      EditedWeights weights(rewriter, convolution, form);
      if (affine->scales() && !weights.can_scale()) return;
      weights.map_outputs(*affine);
      params.activation = affine->activation;
      is_done = weights.rewrite(id, rebuild(params), convolution.inputs[0], convolved.layer);
    });
  }
}

/// Whether a tensor has its last axis from the filter of a channels-last convolution, a few maps earlier.
inline bool has_fixed_channels(const Graph& graph, Value value) {
  const Shape shape = graph.info(value).shape;
  for (int steps_left = 8; steps_left > 0; --steps_left) {
    const Layer& layer = graph.layer(value.layer);
    const Shape& found = graph.info(value).shape;
    if (!layer.operation || found.rank() != shape.rank() || found.back() != shape.back()) break;
    bool is_fixed = false;
    visit_image_convolution(layer, [&](const auto& params) { is_fixed = params.layout == Layout::nhwc; });
    if (is_fixed || !is_map(*layer.operation)) return is_fixed;
    value = layer.inputs[0];
  }
  return false;
}

/// Absorbs the layer before a convolution. The zeros around an image are not shifted, so a convolution that
/// pads can take only a scale. Returns whether it did.
inline bool absorb_one_affine_input(Rewriter& rewriter, LayerId id) {
  const Graph& graph = rewriter.graph();
  const Layer& convolution = graph.layer(id);
  bool is_done = false;
  visit_image_convolution(convolution, [&]<class Params>(Params params) {
    const Layer& before = rewriter.producer(convolution.inputs[0]);
    if (params.layout != Layout::nhwc || !before.operation ||
        !has_constant_float_weights(graph, convolution) || !rewriter.has_one_reader(convolution.inputs[0]) ||
        before.first_weight() == 0)
      return;
    const int slot = before.first_weight() == 2 && rewriter.is_constant(before.inputs[0]) ? 1 : 0;
    const Value input = before.inputs[slot];
    if (graph.info(input) != before.outputs[0] || before.outputs[0].shape.rank() != 4) return;
    const Filter form = Definition<Params>::filter(params, graph.info(convolution.inputs[filter_slot]).shape);
    const bool is_fixed = has_fixed_channels(graph, input);
    const std::optional<ChannelAffine> affine =
        as_channel_affine(rewriter, before, slot, {form.inputs * form.groups, is_fixed ? 4 : 1, 0, is_fixed});
    const bool pads = params.pads != Pads<2>{} || (params.padding == Padding::same && form.taps() > 1);
    if (!affine || affine->activation != Clamp{} || (pads && affine->shifts())) return;
    EditedWeights weights(rewriter, convolution, form);
    if (!weights.can_scale()) return;
    weights.map_inputs(*affine);
    is_done = weights.rewrite(id, params, input, id);
  });
  return is_done;
}

/// Halves are left alone: a factor such as 1/255 would take small weights out of their range.
inline void absorb_affine_inputs(Rewriter& rewriter, LayerId id) {
  if (rewriter.options().fp16 || rewriter.layer(id).outputs[0].type != DataType::float32) return;
  constexpr int most_layers = 3;
  for (int count = 0; count < most_layers && absorb_one_affine_input(rewriter, id); ++count) {
  }
}

}  // namespace weft::inline v1::detail
