#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "weft/detail/families/gemm/convolution.hpp"

namespace weft::inline v1::detail {

/// How some floats become bytes as they run. The bytes span the floats' range, widened to hold 0.
struct DynamicQuantization {
  static constexpr int levels = 255;

  float scale = 0;
  float inverse = 0;
  std::int32_t zero_point = 0;

  /// A range too narrow to invert counts as empty.
  static DynamicQuantization of_range(float low, float high) {
    constexpr double narrowest = 1e-35;
    const double width = static_cast<double>(high) - low;
    if (width < narrowest) return {};
    const auto inverse = static_cast<float>(levels / width);
    return {static_cast<float>(width / levels), inverse, static_cast<std::int32_t>(0.5F - low * inverse)};
  }

  /// For values among which is an infinity or a NaN. Every result that they enter is NaN.
  static DynamicQuantization not_finite() { return {.scale = std::numeric_limits<float>::quiet_NaN()}; }

  static DynamicQuantization of(std::span<const float> values) {
    const auto is_finite = [](float value) {
      return (std::bit_cast<std::uint32_t>(value) & 0x7fffffff) < 0x7f800000;
    };
    if (!std::all_of(values.begin(), values.end(), is_finite)) return not_finite();
    const auto [low, high] = std::minmax_element(values.begin(), values.end());
    return values.empty() ? DynamicQuantization{} : of_range(std::min(*low, 0.F), std::max(*high, 0.F));
  }

  /// The byte of a value, less the zero point.
  int centered(float value) const {
    if (inverse == 0) return 0;
    return std::clamp(static_cast<int>(std::nearbyint(value * inverse)), -zero_point, levels - zero_point);
  }
};

/// How many elements of the input share a scale: a row of a matrix, or an image.
inline Index elements_per_scale(const ConvolutionForm& form, const Shape& input) {
  return form.kind == ConvolutionForm::Kind::rows ? form.filter.inputs : input.size(1, input.rank());
}

/// The definition of an operator whose parameters hold, as `layer`, those of the `Plain` one that it
/// quantises.
template <class Params, class Plain, Name Title>
struct DynamicDefinition : Defaults<Title> {
  using Types = TypeList<float>;
  using Layer = Definition<Plain>;
  using Defaults<Title>::require;
  static constexpr int weight_count = 2;
  static constexpr bool host_only = true;

  static ConvolutionForm form(const Params& params, const Shape& weights) {
    return Layer::form(params.layer, weights);
  }

  static void check_setup(const Params& params, DataType type, Infos weights) {
    Layer::check_setup(params.layer, type, weights);
    require.template type_among<TypeList<std::int8_t, std::uint8_t>>(weights[0], "the weight tensor");
    require(form(params, weights[0].shape).layout == Layout::nhwc, "the layout is NCHW, expected NHWC");
  }

  static Shape output_shape(const Params& params, const Operands& operands) {
    return Layer::output_shape(params.layer, operands);
  }

  static Index macs(const Params& params, const Operands& operands, Infos outputs) {
    return Layer::macs(params.layer, operands, outputs);
  }

  static void reference(const Params& params, const ReferenceCall& call) {
    const AnyConstView& weights = call.weights[0];
    const Convolution conv =
        Layer::convolution(params.layer, {{&call.inputs[0].info(), 1}, {&weights.info(), 1}});
    const ConvolutionForm layer = form(params, weights.shape());
    const Index length = elements_per_scale(layer, call.inputs[0].shape());
    const Index count = layer.kind == ConvolutionForm::Kind::rows ? conv.input.width() : conv.input.batch;
    const std::vector<float> reals = real_values(call.inputs[0]);
    std::vector<int> steps;
    std::vector<float> scales;
    for (Index index = 0; index < count; ++index) {
      const auto values = std::span(reals).subspan(index * length, length);
      const DynamicQuantization quantization = DynamicQuantization::of(values);
      scales.push_back(quantization.scale);
      for (const float value : values) steps.push_back(quantization.centered(value));
    }

    const bool has_bias = call.weights[1].info().present();
    const auto biases = has_bias ? real_values(call.weights[1]) : std::vector<float>(conv.filter.outputs);
    convolve<Index>(conv, steps, centered_values<int>(weights), [&](Index offset, Index channel, Index sum) {
      const double scale = scales[offset / (call.outputs[0].size() / count)];
      const double real = static_cast<std::int32_t>(sum) * scale * weights.quantization().scale_at(channel);
      store_real(call.outputs[0], offset, static_cast<float>(real + biases[channel]), layer.activation);
    });
  }
};

}  // namespace weft::inline v1::detail
