#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include "weft/detail/cpu/depthwise/micro_kernels.hpp"
#include "weft/detail/cpu/runtime/parallel_for.hpp"
#include "weft/detail/operator/packing_scope.hpp"
#include "weft/ops/depthwise_conv2d.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// Computes rows of a depthwise convolution whose input has as many channels as its output.
class DepthwiseRowMaker {
 public:
  /// For float, half and 8-bit activations.
  template <class T>
  static DepthwiseRowMaker make(const Cpu& cpu, const DepthwiseConv2dParams& params, Weights weights) {
    const Filter filter = Definition<DepthwiseConv2dParams>::filter(params, weights[0].shape());
    const int stride = params.strides[1];
    const bool slides =
        filter.kernel[1] == filter.kernel[2] && (stride == 1 || (stride == 2 && params.dilations[1] == 1));
    const bool int8_weights =
        weights[0].quantization().zero_point == (weights[0].type() == DataType::uint8 ? 128 : 0);
    const DepthwiseShape shape{filter.outputs, slides ? static_cast<int>(filter.kernel[2]) : 0, stride,
                               int8_weights};
    return {cpu, choose_depthwise<T>(features_of(cpu), shape), filter, weights, std::is_integral_v<T>};
  }

  const Filter& filter() const { return packed_->filter; }
  std::string_view name() const { return routine_.name; }

  /// An 8-bit output may be of either signedness.
  void plan(const Convolution& conv, const TensorInfo& input, const TensorInfo& output,
            const Clamp& activation) {
    down_ = conv.window[1];
    job_ = {.channels = conv.output.channels,
            .width = conv.input.width(),
            .output_width = conv.output.width(),
            .kernel_rows = down_.kernel,
            .across = conv.window[2],
            .weights = packed_->weights.data(),
            .limits = activation};
    element_bytes_ = static_cast<Index>(size_of(input.type));
    padding_pixel_.assign(job_.channels * element_bytes_,
                          static_cast<std::byte>(input.quantization.zero_point));
    if (is_8bit(input.type)) plan_quantized(input, output, activation);
  }

  /// Writes the given rows of the output, densely from `output` on.
  void run(const RowRing& input, IndexRange rows, std::byte* output) const {
    DepthwiseJob job = job_;
    job.starts = constants_.empty() ? packed_->float_biases.data() : constants_.data();
    job.rests = job.starts + (constants_.empty() ? 0 : padded_channels());
    job.scales = job.rests + (constants_.empty() ? 0 : padded_channels());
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

  DepthwiseRowMaker(const Cpu& cpu, const DepthwiseRoutine& routine, const Filter& filter, Weights weights,
                    bool quantized)
      : routine_(routine) {
    const std::array<Index, 3> form{routine.lanes, static_cast<Index>(routine.dot_input), quantized};
    const Index bytes = round_up(filter.outputs, routine.lanes) * filter.taps() * Index{sizeof(float)};
    packed_ = pack_once<Packed>(weights, form, bytes, [&] {
      return pack_weights(filter, weights, quantized, Buffer(bytes, cpu.allocator()));
    });
  }

  Packed pack_weights(const Filter& filter, Weights weights, bool quantized, Buffer memory) const {
    const Index channels = round_up(filter.outputs, routine_.lanes);
    Packed packed{filter, weights[0].quantization(), std::move(memory)};
    const std::vector<float> values =
        quantized ? centered_values<float>(weights[0]) : real_values(weights[0]);
    pack(values, filter, packed.weights);
    packed.weight_sums.resize(quantized ? filter.outputs : 0);
    for (Index channel = 0; Index & sum : packed.weight_sums) {
      for (Index tap = 0; tap < filter.taps(); ++tap)
        sum += static_cast<Index>(values[filter.offset(channel, tap, 0)]);
      ++channel;
    }
    if (weights[1].info().present() && quantized) packed.integer_biases = centered_values<Index>(weights[1]);
    if (weights[1].info().present() && !quantized) packed.float_biases = centered_values<float>(weights[1]);
    quantized ? packed.integer_biases.resize(channels) : packed.float_biases.resize(channels);
    return packed;
  }

  void pack(const std::vector<float>& values, const Filter& filter, const Buffer& packed) const {
    constexpr Index dot_depth = 4;
    const Index lanes = routine_.lanes;
    const Index columns = filter.kernel[2];
    std::fill_n(packed.data(), packed.size(), std::byte{});
    for (Index vector = 0; vector * lanes < filter.outputs; ++vector) {
      for (Index tap = 0; tap < filter.taps(); ++tap) {
        const float* source =
            values.data() + filter.offset(first_channel(vector, lanes, filter.outputs), tap, 0);
        const Index count = std::min(lanes, filter.outputs);
        if (routine_.dot_input == DataType::none) {
          std::copy_n(source, count, packed.as<float>() + (vector * filter.taps() + tap) * lanes);
        } else {
          auto* target = packed.as<std::int8_t>() + (vector * columns + tap % columns) * lanes * dot_depth +
                         tap / columns;
          for (Index lane = 0; lane < count; ++lane)
            target[lane * dot_depth] = static_cast<std::int8_t>(source[lane]);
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
    strip.output_step = dilation * job.channels;
    strip.outputs = steps_in(job.output_width - phase);
    for (Index tap = 0; tap < job.kernel_rows; ++tap) {
      const std::byte* row = job.rows.at(tap);
      strip.rows[tap] = row != nullptr ? row + inside * job.channels * element_bytes_ : padding_pixel_.data();
      strip.steps[tap] = row != nullptr ? strip.output_step : 0;
    }
  }

  Index padded_channels() const { return round_up(filter().outputs, routine_.lanes); }

  void plan_quantized(const TensorInfo& input, const TensorInfo& output, const Clamp& activation) {
    job_.flips_input = routine_.dot_input != DataType::none && routine_.dot_input != input.type;
    const int zero_point = job_.flips_input ? flipped_zero_point(input) : input.quantization.zero_point;
    const Rounding rounding(output, activation);
    job_.padding = zero_point;
    job_.limits = {rounding.min, rounding.max};
    job_.zero_point = rounding.zero_point;
    const Index channels = padded_channels();
    constants_.assign(3 * channels, 0);
    for (Index channel = 0; channel < filter().outputs; ++channel) {
      const auto offset = static_cast<std::int32_t>(packed_->integer_biases[channel] -
                                                    zero_point * packed_->weight_sums[channel]);
      constants_[channel] = static_cast<float>(offset & 0xff);
      constants_[channels + channel] = static_cast<float>(offset & ~0xff);
      constants_[2 * channels + channel] = sum_multiplier(input, packed_->quantization, channel, output);
    }
  }

  DepthwiseJob job_;
  DepthwiseRoutine routine_;
  std::shared_ptr<const Packed> packed_;
  WindowAxis down_;
  Index element_bytes_ = 0;
  std::vector<std::byte> padding_pixel_;
  /// The job's starts, rests and scales, when quantised.
  std::vector<float> constants_;
};

/// DepthwiseConv2d on channels-last tensors. With a depth multiplier, it first repeats the input's channels.
class DepthwiseKernel {
 public:
  DepthwiseKernel(const Cpu& cpu, const DepthwiseConv2dParams& params, const DepthwiseRowMaker& rows)
      : rows_(rows), cpu_(cpu), params_(params) {}

  void plan(Infos inputs, Infos outputs) {
    conv_ = Definition<DepthwiseConv2dParams>::resolve(params_, rows_.filter(), inputs[0]);
    rows_.plan(conv_, inputs[0], outputs[0], params_.activation);
    element_bytes_ = static_cast<Index>(size_of(inputs[0].type));
  }

  std::size_t scratch_bytes() const {
    if (params_.depth_multiplier == 1) return 0;
    return within_limits({conv_.input.batch, conv_.input.pixels(), conv_.output.channels}).size() *
           element_bytes_;
  }

  std::string_view variant() const { return rows_.name(); }

  void run(const Call<Cpu>& call) const {
    const std::byte* input = params_.depth_multiplier == 1 ? data_as(call.inputs[0]) : repeat_channels(call);
    const Index pixel_bytes = conv_.output.channels * element_bytes_;
    const Index height = conv_.output.height();
    const Index row_macs = conv_.output.width() * conv_.output.channels * conv_.filter.taps();
    parallel_for(cpu_, conv_.output.batch * height, worthwhile_macs / row_macs,
                 [&](Index first, Index last, int /*worker*/) {
                   for (Index image = first / height; image * height < last; ++image) {
                     const IndexRange rows{std::max<Index>(first - image * height, 0),
                                           std::min(last - image * height, height)};
                     const RowRing ring{input + image * conv_.input.pixels() * pixel_bytes,
                                        conv_.input.width() * pixel_bytes, conv_.input.height(),
                                        conv_.input.height()};
                     rows_.run(ring, rows,
                               data_as(call.outputs[0]) +
                                   (image * height + rows.first) * conv_.output.width() * pixel_bytes);
                   }
                 });
  }

 private:
  const std::byte* repeat_channels(const Call<Cpu>& call) const {
    visit_type<RealTypes>(call.inputs[0].type(), [&]<class T>(T) {
      T* target = reinterpret_cast<T*>(call.scratch);
      for (const T value : std::span(data_as<T>(call.inputs[0]), call.inputs[0].size()))
        target = std::fill_n(target, params_.depth_multiplier, value);
    });
    return call.scratch;
  }

  DepthwiseRowMaker rows_;
  Cpu cpu_;
  DepthwiseConv2dParams params_;
  Convolution conv_;
  Index element_bytes_ = 0;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS
