#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <memory>
#include <vector>

#include "weft/cpu/context.hpp"
#include "weft/detail/cpu/depthwise/micro_kernels.hpp"
#include "weft/detail/operator/packing_scope.hpp"
#include "weft/ops/depthwise_conv2d.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// Computes rows of a depthwise convolution whose input has as many channels as its output.
class DepthwiseRowMaker {
 public:
  template <class T>
  static DepthwiseRowMaker make(const Cpu& cpu, const DepthwiseConv2dParams& params, Weights weights) {
    const Filter filter = Definition<DepthwiseConv2dParams>::filter(params, weights[0].shape());
    const int stride = params.strides[1];
    const Index side = filter.kernel[2];
    const bool slides = filter.kernel[1] == side && (side == 3 || side == 5) &&
                        (stride == 1 || (stride == 2 && params.dilations[1] == 1));
    const DepthwiseShape shape{filter.outputs, slides ? static_cast<int>(side) : 0, stride,
                               weight_parts(weights[0].info())};
    return {cpu, choose_depthwise<T>(features_of(cpu), shape), filter, weights, std::is_integral_v<T>};
  }

  const Filter& filter() const { return packed_->filter; }
  std::string_view name() const { return routine_.name; }
  /// Whether `run` takes only whole rows.
  bool slides() const { return routine_.slides; }

  /// An 8-bit output may be of either signedness.
  void plan(const Convolution& conv, const TensorInfo& input, const TensorInfo& output,
            const Clamp& activation) {
    down_ = conv.window[1];
    const WindowAxis& across = conv.window[2];
    const IndexRange inner{across.before, conv.input.width() + across.before - across.span() + 1};
    const Index channels = conv.output.channels;
    job_ = {
        .inner = inner,
        .group_pixels = across.stride == 1 ? plan_group_pixels(channels, routine_.lanes, inner.size()) : 1,
        .channels = channels,
        .padded_channels = padded_channels(filter()),
        .width = conv.input.width(),
        .output_width = conv.output.width(),
        .kernel_rows = down_.kernel,
        .across = across,
        .weights = packed_->weights.data(),
        .limits = activation};
    element_bytes_ = static_cast<Index>(size_of(input.type));
    padding_row_.assign(routine_.slides ? job_.width * job_.channels * element_bytes_ : 0,
                        static_cast<std::byte>(input.quantization.zero_point));
    if (!is_float(input.type)) plan_quantized(input, output, activation);
  }

  /// Writes some columns of some rows of the output. `output` is the start of the first of those rows.
  void run(const RowRing& input, IndexRange rows, IndexRange columns, std::byte* output) const {
    DepthwiseJob job = job_;
    job.columns = columns;
    job.starts = constants_.empty() ? packed_->float_biases.data() : constants_.data();
    job.rests = job.starts + (constants_.empty() ? 0 : job.padded_channels);
    job.scales = job.rests + (constants_.empty() ? 0 : job.padded_channels);
    job.wide_offsets = wide_offsets_.data();
    // Short strips go several to a job, which then loads its weights once for all of them.
    constexpr Index job_pixels = 64;
    std::array<DepthwiseStrip, 8> strips;
    std::size_t count = 0;
    const auto flush = [&] {
      job.strips = std::span(strips).first(std::exchange(count, 0));
      routine_.run(job);
    };
    for (Index row = rows.first; row < rows.last;
         ++row, output += job.output_width * job.channels * element_bytes_) {
      const Index first = down_.source(row, 0);
      job.rows = {&input, first, down_.dilation,
                  first < input.capacity || input.capacity == 0 ? 0 : first - first % input.capacity};
      job.output = output;
      if (!routine_.slides) routine_.run(job);
      for (Index phase = 0; routine_.slides && phase < std::min(job.across.dilation, job.output_width);
           ++phase) {
        describe_strip(job, phase, strips[count++]);
        if (count == strips.size() || static_cast<Index>(count) * strips[0].outputs >= job_pixels) flush();
      }
    }
    if (count > 0) flush();
  }

 private:
  struct Packed {
    Filter filter;
    Quantization quantization;
    Buffer weights{};
    std::vector<float> float_biases{};
    std::vector<Index> integer_biases{};
    std::vector<Index> weight_sums{};
  };

  static int weight_parts(const TensorInfo& weights) {
    const int zero_point = weights.quantization.zero_point - (weights.type == DataType::uint8 ? 128 : 0);
    constexpr int most_in_two = 2 * 127;
    if (zero_point == 0) return 1;
    return 127 - zero_point <= most_in_two ? 2 : 3;
  }

  DepthwiseRowMaker(const Cpu& cpu, const DepthwiseRoutine& routine, const Filter& filter, Weights weights,
                    bool quantized)
      : routine_(routine) {
    const std::array<Index, 4> form{routine.lanes, static_cast<Index>(routine.dot_input), quantized,
                                    routine.slides};
    const Index bytes = padded_channels(filter) * filter.taps() * Index{sizeof(float)};
    packed_ = pack_once<Packed>(weights, form, bytes, [&] {
      return pack_weights(filter, weights, quantized, Buffer(bytes, cpu.allocator()));
    });
  }

  Packed pack_weights(const Filter& filter, Weights weights, bool quantized, Buffer memory) const {
    Packed packed{filter, weights[0].quantization(), std::move(memory)};
    const std::vector<float> values =
        quantized ? centered_values<float>(weights[0]) : real_values(weights[0]);
    routine_.slides ? pack_by_vector(values, filter, packed.weights)
                    : pack_by_tap(values, filter, quantized, packed.weights);
    packed.weight_sums.resize(quantized ? filter.outputs : 0);
    for (Index channel = 0; Index & sum : packed.weight_sums) {
      for (Index tap = 0; tap < filter.taps(); ++tap)
        sum += static_cast<Index>(values[filter.offset(channel, tap, 0)]);
      ++channel;
    }
    const bool has_bias = weights[1].info().present();
    if (quantized) {
      packed.integer_biases =
          has_bias ? centered_values<Index>(weights[1]) : std::vector<Index>(filter.outputs);
    } else {
      if (has_bias) packed.float_biases = centered_values<float>(weights[1]);
      packed.float_biases.resize(padded_channels(filter));
      wrap_around(packed.float_biases.data(), filter);
    }
    return packed;
  }

  Index padded_channels(const Filter& filter) const {
    return round_up(filter.outputs, routine_.lanes) + routine_.lanes;
  }

  /// Continues the values of the channels with those of the first ones.
  template <class Value>
  void wrap_around(Value* values, const Filter& filter) const {
    for (Index channel = filter.outputs; channel < padded_channels(filter); ++channel)
      values[channel] = values[channel - filter.outputs];
  }

  void pack_by_tap(const std::vector<float>& values, const Filter& filter, bool quantized,
                   const Buffer& packed) const {
    for (Index tap = 0; tap < filter.taps(); ++tap) {
      std::int32_t* const target = packed.as<std::int32_t>() + tap * padded_channels(filter);
      for (Index channel = 0; channel < filter.outputs; ++channel) {
        const float weight = values[filter.offset(channel, tap, 0)];
        target[channel] =
            quantized ? static_cast<std::int32_t>(weight) & 0xffff : std::bit_cast<std::int32_t>(weight);
      }
      wrap_around(target, filter);
    }
  }

  void pack_by_vector(const std::vector<float>& values, const Filter& filter, const Buffer& packed) const {
    constexpr Index dot_depth = 4;
    const Index lanes = routine_.lanes;
    const Index columns = filter.kernel[2];
    std::fill_n(packed.data(), packed.size(), std::byte{});
    for (Index vector = 0; vector * lanes < filter.outputs; ++vector) {
      for (Index tap = 0; tap < filter.taps(); ++tap) {
        const float* source =
            values.data() + filter.offset(first_channel(vector, lanes, filter.outputs), tap, 0);

        if (routine_.dot_input == DataType::none) {
          std::copy_n(source, lanes, packed.as<float>() + (vector * filter.taps() + tap) * lanes);
        } else {
          const Index parts = routine_.weight_parts;
          auto* const target = packed.as<std::int8_t>() +
                               (vector * parts * columns + tap % columns) * lanes * dot_depth + tap / columns;
          for (Index lane = 0; lane < lanes; ++lane) {
            const float first = std::clamp(source[lane], -128.F, 127.F);
            target[lane * dot_depth] = static_cast<std::int8_t>(first);
            if (parts == 2)
              target[(columns * lanes + lane) * dot_depth] = static_cast<std::int8_t>(source[lane] - first);
          }
        }
      }
    }
  }

  /// The strip of the job's row that starts at the output `phase`.
  void describe_strip(const DepthwiseJob& job, Index phase, DepthwiseStrip& strip) const {
    const Index dilation = job.across.dilation;
    const auto steps_in = [&](Index columns) {
      return dilation == 1 ? columns : divide_up(columns, dilation);
    };
    const Index start = job.across.source(phase, 0);
    strip.first_column = -steps_in(std::max<Index>(-start, 0));
    const Index inside = std::min(start - strip.first_column * dilation, job.width);
    strip.columns = steps_in(job.width - inside);
    strip.output = job.output + phase * job.channels * element_bytes_;
    strip.step = dilation * job.channels;
    strip.outputs = steps_in(job.output_width - phase);
    for (Index tap = 0; tap < job.kernel_rows; ++tap) {
      const std::byte* row = job.rows.at(tap);
      strip.rows[tap] = (row != nullptr ? row : padding_row_.data()) + inside * job.channels * element_bytes_;
    }
  }

  void plan_quantized(const TensorInfo& input, const TensorInfo& output, const Clamp& activation) {
    job_.flips_input = routine_.dot_input != DataType::none && routine_.dot_input != input.type;
    const int zero_point = job_.flips_input ? flipped_zero_point(input) : input.quantization.zero_point;
    const Rounding rounding(output, activation);
    job_.padding = zero_point;
    job_.limits = {rounding.min, rounding.max};
    job_.zero_point = rounding.zero_point;
    const Index channels = job_.padded_channels;
    const bool wide = input.type == DataType::int16;
    constants_.assign(3 * channels, 0);
    wide_offsets_.resize(wide ? channels : 0);
    for (Index index = 0; index < channels; ++index) {
      const Index channel = index % filter().outputs;
      const Index offset = packed_->integer_biases[channel] - zero_point * packed_->weight_sums[channel];
      if (wide) {
        wide_offsets_[index] = offset;
      } else {
        constants_[index] = static_cast<float>(offset & 0xff);
        constants_[channels + index] = static_cast<float>(static_cast<std::int32_t>(offset) & ~0xff);
      }
      constants_[2 * channels + index] = sum_multiplier(input, packed_->quantization, channel, output);
    }
  }

  DepthwiseJob job_;
  DepthwiseRoutine routine_;
  std::shared_ptr<const Packed> packed_;
  WindowAxis down_;
  Index element_bytes_ = 0;
  std::vector<std::byte> padding_row_;
  /// The job's starts, rests and scales, when quantised.
  std::vector<float> constants_;
  std::vector<Index> wide_offsets_;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS
