#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "weft/detail/families/gemm/chunks.hpp"
#include "weft/detail/families/gemm/convolution.hpp"

namespace weft::inline v1::detail {

/// The least and the greatest of some floats and 0. Both are NaN if one of the floats is not finite.
struct FloatRange {
  float low = 0;
  float high = 0;

  static FloatRange not_finite() {
    return {std::numeric_limits<float>::quiet_NaN(), std::numeric_limits<float>::quiet_NaN()};
  }

  static FloatRange of(std::span<const float> values) {
    if (!std::all_of(values.begin(), values.end(), is_finite)) return not_finite();
    FloatRange range;
    for (const float value : values) range = {std::min(range.low, value), std::max(range.high, value)};
    return range;
  }
};

/// How some floats become bytes as they run. The bytes span the floats' range.
struct DynamicQuantization {
  static constexpr int levels = 255;

  float scale = 0;
  float inverse = 0;
  std::int32_t zero_point = 0;

  /// A range too narrow to invert counts as empty. One whose width is not finite makes every result NaN.
  static DynamicQuantization of(const FloatRange& range) {
    constexpr float narrowest = 1e-35F;
    const float width = range.high - range.low;
    if (!is_finite(width)) return {.scale = std::numeric_limits<float>::quiet_NaN()};
    if (width < narrowest) return {};
    const float inverse = levels / width;
    return {width / levels, inverse, static_cast<std::int32_t>(std::nearbyint(-range.low * inverse))};
  }

  /// The byte of a value, less the zero point.
  int centered(float value) const {
    if (inverse == 0) return 0;
    return std::clamp(static_cast<int>(std::nearbyint(value * inverse)), -zero_point, levels - zero_point);
  }
};

/// The stretches of an input that each have a scale: the rows of a matrix, the images, or all of it.
struct ScaledStretches {
  Index count = 1;
  Index length = 0;

  ScaledStretches() = default;

  ScaledStretches(const ConvolutionForm& form, const Shape& input, bool whole_tensor) : length(input.size()) {
    if (whole_tensor) return;
    const bool is_by_rows = form.kind == ConvolutionForm::Kind::rows;
    length = is_by_rows ? form.filter.inputs : input.size(1, input.rank());
    count = is_by_rows ? input.size() / length : input[0];
  }
};

/// Rounds each chunk of each row to steps of its largest magnitude over `chunk_levels`.
inline void round_chunks(const Chunks& chunks, std::span<float> rows) {
  for (Index index = 0; index < std::ssize(rows) / chunks.inputs * chunks.count(); ++index) {
    const IndexRange inputs = chunks[index % chunks.count()];
    const std::span<float> chunk =
        rows.subspan(index / chunks.count() * chunks.inputs + inputs.first, inputs.size());
    const FloatRange range = FloatRange::of(chunk);
    const float largest = std::max(range.high, -range.low);
    for (float& value : chunk) {
      value = largest < least_chunk_magnitude
                  ? 0
                  : std::nearbyint(value * (chunk_levels / largest)) * (largest / chunk_levels);
    }
  }
}

/// The definition of an operator whose parameters hold, as `layer`, those of the `Plain` one that it
/// quantises.
template <class Params, class Plain, Name Title>
struct DynamicDefinition : Defaults<Title> {
  using Types = TypeList<float>;
  using Layer = Definition<Plain>;
  using Defaults<Title>::require;
  static constexpr int weight_count = 2;
  static constexpr bool takes_blocks = Layer::takes_blocks;

  static ConvolutionForm form(const Params& params, const Shape& weights) {
    return Layer::form(params.layer, weights);
  }

  static void check_setup(const Params& params, DataType type, Infos weights) {
    Layer::check_setup(params.layer, type, weights);
    require.template type_among<TypeList<std::int8_t, std::uint8_t>>(weights[0], "the weight tensor");
    require(form(params, weights[0].shape).layout == Layout::nhwc, "the layout is NCHW, expected NHWC");
    require(!params.whole_tensor || !weights[0].quantization.has_blocks(),
            "whole_tensor is set, expected it not to be with block weights");
  }

  static Shape output_shape(const Params& params, const Operands& operands) {
    return Layer::output_shape(params.layer, operands);
  }

  static Index macs(const Params& params, const Operands& operands, Infos outputs) {
    return Layer::macs(params.layer, operands, outputs);
  }

  static void reference(const Params& params, const ReferenceCall& call) {
    const AnyConstView& weights = call.weights[0];
    std::vector<float> reals = real_values(call.inputs[0]);
    if (weights.quantization().has_blocks()) {
      round_chunks(Chunks(weights.info()), reals);
      const AnyConstView rounded(reals.data(), call.inputs[0].info());
      return Layer::reference(params.layer, {{&rounded, 1}, call.weights, call.outputs});
    }
    const Convolution conv =
        Layer::convolution(params.layer, {{&call.inputs[0].info(), 1}, {&weights.info(), 1}});
    const ConvolutionForm layer = form(params, weights.shape());
    const ScaledStretches stretches(layer, call.inputs[0].shape(), params.whole_tensor);
    std::vector<int> steps;
    std::vector<float> scales;
    for (Index index = 0; index < stretches.count; ++index) {
      const auto values = std::span(reals).subspan(index * stretches.length, stretches.length);
      const DynamicQuantization quantization = DynamicQuantization::of(FloatRange::of(values));
      scales.push_back(quantization.scale);
      for (const float value : values) steps.push_back(quantization.centered(value));
    }

    const bool has_bias = call.weights[1].info().present();
    const auto biases = has_bias ? real_values(call.weights[1]) : std::vector<float>(conv.filter.outputs);
    convolve<Index>(conv, steps, centered_values<int>(weights), [&](Index offset, Index channel, Index sum) {
      const double scale = scales[offset / (call.outputs[0].size() / stretches.count)];
      const double real = static_cast<std::int32_t>(sum) * scale * weights.quantization().scale_at(channel);
      store_real(call.outputs[0], offset, static_cast<float>(real + biases[channel]), layer.activation);
    });
  }
};

}  // namespace weft::inline v1::detail
