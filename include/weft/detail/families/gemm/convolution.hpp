#pragma once

// What the convolutions and the fully connected layer share. Each describes its weights as a `Filter`
// and its shapes as a `Convolution`; validation, the reference loop and the backends work from those.

#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "weft/detail/families/window/window.hpp"
#include "weft/detail/operator/elements.hpp"
#include "weft/detail/operator/functor.hpp"

namespace weft::inline v1::detail {

/// The logical shape of a weight tensor, and where each weight is stored in it.
struct Filter {
  Index outputs = 0;
  Volume::Position kernel{1, 1, 1};
  /// The input channels that one output reads: those of its group.
  Index inputs = 0;
  Index groups = 1;
  /// The axis of the tensor that counts outputs, along which scales may vary.
  int output_axis = 0;
  Index output_stride = 0;
  Index tap_stride = 0;
  Index input_stride = 0;

  /// Stored as [outputs, taps..., inputs].
  static Filter outputs_first(Index outputs, const Volume::Position& kernel, Index inputs, Index groups = 1) {
    return {outputs, kernel, inputs, groups, 0, kernel[0] * kernel[1] * kernel[2] * inputs, inputs, 1};
  }

  /// Stored as [taps..., inputs, outputs], in a tensor of this shape.
  static Filter outputs_last(const Shape& shape, const Volume::Position& kernel, Index inputs,
                             Index groups = 1) {
    return {shape.back(), kernel, inputs, groups, shape.rank() - 1, 1, inputs * shape.back(), shape.back()};
  }

  Index taps() const { return kernel[0] * kernel[1] * kernel[2]; }
  Index group_outputs() const { return outputs / groups; }
  Index offset(Index output, Index tap, Index input) const {
    return output * output_stride + tap * tap_stride + input * input_stride;
  }
};

/// A convolution with every size resolved. A fully connected layer is one row of pixels under a 1x1 filter.
struct Convolution {
  Filter filter;
  Volume input;
  Volume output;
  Window window;
  Layout layout = Layout::nhwc;
  /// Whether the window slides over the output: input `i` adds tap `k` to output `window.source(i, k)`.
  bool transposed = false;

  static Convolution of_rows(const Filter& filter, Index rows) {
    return {filter, {1, {1, 1, rows}, filter.inputs}, {1, {1, 1, rows}, filter.outputs}, {}};
  }

  /// An image that is one column lies in memory as one row does, and kernels are faster along rows.
  Convolution with_column_as_row() const {
    const bool is_column =
        input.width() == 1 && output.width() == 1 && window[2].kernel == 1 && window[2].before == 0;
    if (!is_column || transposed) return *this;
    Convolution row = *this;
    for (Volume::Position* extents : {&row.filter.kernel, &row.input.extents, &row.output.extents})
      std::swap((*extents)[1], (*extents)[2]);
    row.window = {window[0], WindowAxis{}, window[1]};
    return row;
  }

  /// The input pixel that an output position reads through a tap, or -1 for none.
  Index source(const Volume::Position& position, Index tap) const {
    const Volume::Position taps = Volume{.extents = filter.kernel}.position(tap);
    Volume::Position from{};
    for (std::size_t index = 0; index < from.size(); ++index) {
      const WindowAxis& axis = window[index];
      const Index scattered = position[index] + axis.before - taps[index];
      if (transposed && scattered % axis.stride != 0) return -1;
      from[index] = transposed ? scattered / axis.stride : axis.source(position[index], taps[index]);
      if (from[index] < 0 || from[index] >= input.extents[index]) return -1;
    }
    return input.pixel(from);
  }
};

/// The parameters of any convolution as data, so that one kernel class serves them all.
struct ConvolutionForm {
  enum class Kind : std::uint8_t {
    sliding,     ///< The window slides over the input.
    transposed,  ///< It slides over the output.
    rows,        ///< There is no window: the input is rows of `filter.inputs`.
  };

  Kind kind = Kind::sliding;
  Filter filter{};
  /// With `Padding::same`, its pads are yet to be worked out.
  Window window{};
  Padding padding = Padding::valid;
  Layout layout = Layout::nhwc;
  Clamp activation{};

  /// The convolution between channels-last tensors of these valid shapes.
  Convolution between(const Shape& input, const Shape& output) const {
    if (kind == Kind::rows) return Convolution::of_rows(filter, input.size() / filter.inputs);
    Convolution conv{filter, Volume::of(input), Volume::of(output),
                     window, Layout::nhwc,      kind == Kind::transposed};
    const Volume& covered = conv.transposed ? conv.output : conv.input;
    for (std::size_t axis = 0; padding == Padding::same && axis < window.size(); ++axis)
      conv.window[axis].pad_same(covered.extents[axis]);
    return conv;
  }
};

/// The float that takes the exact sum of an output channel to steps of the output's scale.
inline float sum_multiplier(const TensorInfo& input, const Quantization& weights, Index channel,
                            const TensorInfo& output) {
  return multiplier(static_cast<double>(input.quantization.scale_at()) * weights.scale_at(channel), output);
}

/// A sum as the kernels hold it: 8-bit data wraps at 32 bits, which takes over 33,000 extreme products.
inline float sum_as_float(Index sum, DataType type) {
  return is_8bit(type) ? static_cast<float>(static_cast<std::int32_t>(sum)) : static_cast<float>(sum);
}

/// The plain loop. Calls `store(offset, channel, sum)` for each output element.
template <class Sum, class Value, class Store>
void convolve(const Convolution& conv, const std::vector<Value>& input, const std::vector<Value>& weights,
              const Store& store) {
  const Filter& filter = conv.filter;
  const Index channel_stride = conv.input.offset(conv.layout, 0, 0, 1);
  std::vector<Index> sources(filter.taps());
  for (Index pixel = 0; pixel < conv.output.pixels(); ++pixel) {
    for (Index tap = 0; tap < filter.taps(); ++tap)
      sources[tap] = conv.source(conv.output.position(pixel), tap);
    for (Index image = 0; image < conv.output.batch; ++image) {
      for (Index channel = 0; channel < filter.outputs; ++channel) {
        const Index first_input = channel / filter.group_outputs() * filter.inputs;
        Sum sum = 0;
        for (Index tap = 0; tap < filter.taps(); ++tap) {
          if (sources[tap] < 0) continue;
          const Index from = conv.input.offset(conv.layout, image, sources[tap], first_input);
          for (Index index = 0; index < filter.inputs; ++index) {
            sum += static_cast<Sum>(input[from + index * channel_stride]) *
                   weights[filter.offset(channel, tap, index)];
          }
        }
        store(conv.output.offset(conv.layout, image, pixel, channel), channel, sum);
      }
    }
  }
}

inline void reference_convolution(const Convolution& conv, const Clamp& activation,
                                  const ReferenceCall& call) {
  const AnyConstView& input = call.inputs[0];
  const AnyConstView& weights = call.weights[0];
  const AnyConstView& bias = call.weights[1];
  const AnyView& output = call.outputs[0];
  if (is_float(input.type())) {
    const auto biases = bias.info().present() ? real_values(bias) : std::vector<float>(conv.filter.outputs);
    convolve<double>(conv, real_values(input), real_values(weights),
                     [&](Index offset, Index channel, double sum) {
                       store_real(output, offset, static_cast<float>(sum + biases[channel]), activation);
                     });
    return;
  }
  const auto biases =
      bias.info().present() ? centered_values<Index>(bias) : std::vector<Index>(conv.filter.outputs);
  const Rounding round(output.info(), activation);
  convolve<Index>(
      conv, centered_values<int>(input), centered_values<int>(weights),
      [&](Index offset, Index channel, Index sum) {
        if (output.type() == DataType::int32)
          return store_integer(output, offset, static_cast<std::int32_t>(sum + biases[channel]));
        const float scale = sum_multiplier(input.info(), weights.quantization(), channel, output.info());
        store_integer(output, offset, round(sum_as_float(sum + biases[channel], input.type()) * scale));
      });
}

/// Float activations take float, half or quantised weights. Quantised ones take 8-bit weights and an
/// integer bias, whose scale is taken to be the input's times the weights'.
inline void check_filter(const Checker& require, const Filter& filter, DataType type, Infos weights) {
  using Bytes = TypeList<std::int8_t, std::uint8_t>;
  const Quantization& quantization = weights[0].quantization;
  require(weights[0].shape.size() > 0, "the weights have the shape ", weights[0].shape,
          ", expected at least one element");
  require(filter.outputs % filter.groups == 0, "the weights have ", filter.outputs,
          " outputs, expected a multiple of the ", filter.groups, " groups");
  require(!quantization.is_per_channel() || quantization.channel_axis == filter.output_axis,
          "the weights have ", quantization, ", expected axis ", filter.output_axis);
  if (is_float(type)) {
    require.type_among<Bytes::With<float, half>>(weights[0], "the weight tensor");
  } else {
    require.type_among<Bytes>(weights[0], "the weight tensor");
  }
  const TensorInfo& bias = weights[1];
  if (!bias.present()) return;
  require.shape(bias, "the bias", {filter.outputs});
  if (is_float(type)) {
    require.type_among<FloatTypes>(bias, "the bias");
  } else if (type == DataType::int16) {
    require.type_among<TypeList<std::int32_t, std::int64_t>>(bias, "the bias");
  } else {
    require.type(bias, "the bias", DataType::int32);
  }
}

/// The definition of a convolution. The operator adds `weight_rank`, `filter(params, weight shape)` and,
/// unless it slides a window in the usual way, `kind`, `resolve` and `output_shape`.
template <class Params, Name Title>
struct ConvolutionDefinition : Defaults<Title> {
  using Types = RealTypes;
  using Defaults<Title>::require;
  static constexpr int weight_count = 2;
  static constexpr ConvolutionForm::Kind kind = ConvolutionForm::Kind::sliding;

  static ConvolutionForm form(const Params& params, const Shape& weights) {
    ConvolutionForm form{.kind = Definition<Params>::kind,
                         .filter = Definition<Params>::filter(params, weights),
                         .activation = params.activation};
    if constexpr (Definition<Params>::kind != ConvolutionForm::Kind::rows) {
      form.window = make_window(params, form.filter.kernel, {});
      form.padding = params.padding;
      form.layout = params.layout;
    }
    return form;
  }

  static void check_setup(const Params& params, DataType type, Infos weights) {
    if constexpr (Definition<Params>::kind != ConvolutionForm::Kind::rows) check_window(require, params);
    require(params.activation.min <= params.activation.max, "the activation's min is ", params.activation.min,
            ", expected at most its max ", params.activation.max);
    check_filter(require, checked_filter(params, weights[0]), type, weights);
  }

  static Convolution resolve(const Params& params, const Filter& filter, const TensorInfo& input) {
    Convolution conv = with_input(params, filter, input);
    conv.window = make_window(params, filter.kernel, conv.input.extents);
    conv.output.extents = window_count(require, conv.window, conv.input.extents);
    return conv;
  }

  static Shape output_shape(const Params& params, const Operands& operands) {
    return convolution(params, operands).output.shape(operands.inputs[0].shape.rank(), params.layout);
  }

  static Index macs(const Params& params, const Operands& operands, Infos /*outputs*/) {
    const Convolution conv = convolution(params, operands);
    const Volume& sliding = conv.transposed ? conv.input : conv.output;
    return sliding.batch * sliding.pixels() * operands.weights[0].shape.size();
  }

  static MovedOutputs move_axes([[maybe_unused]] Params& params, [[maybe_unused]] const AxisMap& map) {
    if constexpr (Definition<Params>::kind != ConvolutionForm::Kind::rows)
      return move_layout(params.layout, map);
    return std::nullopt;
  }

  static void reference(const Params& params, const ReferenceCall& call) {
    reference_convolution(convolution(params, {{&call.inputs[0].info(), 1}, {&call.weights[0].info(), 1}}),
                          params.activation, call);
  }

  static Convolution convolution(const Params& params, const Operands& operands) {
    return Definition<Params>::resolve(params, checked_filter(params, operands.weights[0]),
                                       operands.inputs[0]);
  }

 protected:
  /// A convolution that still lacks its window and the output's extents.
  static Convolution with_input(const Params& params, const Filter& filter, const TensorInfo& input) {
    check_window(require, params);
    require.rank(input, "the input", static_cast<int>(params.strides.size()) + 2);
    const Volume volume = Volume::of(input.shape, params.layout);
    require(volume.channels == filter.inputs * filter.groups, "the input has ", volume.channels,
            " channels, expected ", filter.inputs * filter.groups, " for these weights");
    return {filter, volume, {.batch = volume.batch, .channels = filter.outputs}, {}, params.layout};
  }

 private:
  static Filter checked_filter(const Params& params, const TensorInfo& weights) {
    require.rank(weights, "the weight tensor", Definition<Params>::weight_rank);
    return Definition<Params>::filter(params, weights.shape);
  }
};

/// An operator of the implicit-GEMM or the depthwise family.
template <class Params>
concept ConvolutionParams = requires(const Params& params, const Shape& shape) {
  Definition<Params>::filter(params, shape);
};

}  // namespace weft::inline v1::detail
