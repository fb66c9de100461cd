#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include "weft/cpu/context.hpp"
#include "weft/cpu/kernels/depthwise_kernels.hpp"
#include "weft/ops/depthwise_conv2d.hpp"

namespace weft::inline v1::detail {

/// Computes rows of a depthwise convolution whose input has as many channels as its output.
class DepthwiseRowMaker {
 public:
  /// For float, half and 8-bit activations.
  template <class T>
  static DepthwiseRowMaker make(const Cpu& cpu, const DepthwiseConv2dParams& params, Weights weights) {
    const Filter filter = Definition<DepthwiseConv2dParams>::filter(params, weights[0].shape());
    const Window window = make_window(params, filter.kernel, {1, 1, 1});
    const Isa isa = cpu.isa() == Isa::avx512 && filter.outputs <= max_lanes / 2 ? Isa::avx2 : cpu.isa();
    return {cpu, WEFT_FOR_ISA(isa, depthwise_routine<T>)(window[1], window[2]), filter, weights,
            std::is_integral_v<T>};
  }

  const Filter& filter() const { return packed_->filter; }
  std::string_view name() const { return routine_.name; }

  /// An 8-bit output may be of either signedness.
  void plan(const Convolution& conv, const TensorInfo& input, const TensorInfo& output,
            const Clamp& activation) {
    down_ = conv.window[1];
    job_ = {.rows = {},
            .channels = conv.output.channels,
            .width = conv.input.width(),
            .output_width = conv.output.width(),
            .kernel_rows = down_.kernel,
            .across = conv.window[2],
            .weights = packed_->weights.as<float>(),
            .limits = activation};
    output_row_bytes_ = job_.output_width * job_.channels * static_cast<Index>(size_of(output.type));
    if (is_8bit(input.type)) plan_quantized(input, output, activation);
  }

  /// Writes the given rows of the output, densely from `output` on.
  void run(const RowRing& input, IndexRange rows, std::byte* output) const {
    // Short rows go several to a job, which then loads its weights once for all of them.
    constexpr Index job_pixels = 64;
    std::array<DepthwiseRows, 8> sources;
    const Index most = std::clamp<Index>(job_pixels / job_.output_width, 1, sources.size());
    DepthwiseJob job = job_;
    job.starts = constants_.empty() ? packed_->float_biases.data() : constants_.data();
    job.rests = job.starts + (constants_.empty() ? 0 : padded_channels());
    job.scales = job.rests + (constants_.empty() ? 0 : padded_channels());
    for (Index row = rows.first; row < rows.last; row += most) {
      const Index count = std::min(most, rows.last - row);
      for (Index index = 0; index < count; ++index) {
        const Index first = down_.source(row + index, 0);
        sources[index] = {&input, first, down_.dilation,
                          first < input.capacity || input.capacity == 0 ? 0 : first - first % input.capacity};
      }
      job.rows = std::span(sources).first(count);
      job.output = output + (row - rows.first) * output_row_bytes_;
      routine_.run(job);
    }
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
    const Index lanes = routine.lanes;
    const Index channels = round_up(filter.outputs, lanes);
    auto packed =
        std::make_shared<Packed>(Packed{filter, weights[0].quantization(),
                                        Buffer(channels * filter.taps() * sizeof(float), cpu.allocator())});
    const std::vector<float> values =
        quantized ? centered_values<float>(weights[0]) : real_values(weights[0]);
    packed->weight_sums.resize(channels);
    auto* target = packed->weights.as<float>();
    for (Index first = 0; first < channels; first += lanes) {
      for (Index tap = 0; tap < filter.taps(); ++tap) {
        for (Index channel = first; channel < first + lanes; ++channel, ++target) {
          *target = channel < filter.outputs ? values[filter.offset(channel, tap, 0)] : 0;
          if (quantized) packed->weight_sums[channel] += static_cast<Index>(*target);
        }
      }
    }
    if (weights[1].info().present() && quantized) packed->integer_biases = centered_values<Index>(weights[1]);
    if (weights[1].info().present() && !quantized) packed->float_biases = centered_values<float>(weights[1]);
    quantized ? packed->integer_biases.resize(channels) : packed->float_biases.resize(channels);
    packed_ = std::move(packed);
  }

  Index padded_channels() const { return round_up(filter().outputs, routine_.lanes); }

  void plan_quantized(const TensorInfo& input, const TensorInfo& output, const Clamp& activation) {
    const int zero_point = input.quantization.zero_point;
    const Rounding rounding(output, activation);
    job_.padding = static_cast<float>(zero_point);
    job_.padding_lanes.fill(static_cast<std::byte>(zero_point));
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
  Index output_row_bytes_ = 0;
  /// The job's starts, rests and scales, when quantised.
  std::vector<float> constants_;
};

/// DepthwiseConv2d on channels-last tensors. With a depth multiplier, it first repeats the input's channels.
template <class T>
class DepthwiseKernel {
 public:
  DepthwiseKernel(const Cpu& cpu, const DepthwiseConv2dParams& params, Weights weights)
      : rows_(DepthwiseRowMaker::make<T>(cpu, params, weights)), cpu_(cpu), params_(params) {}

  void plan(Infos inputs, Infos outputs) {
    conv_ = Definition<DepthwiseConv2dParams>::resolve(params_, rows_.filter(), inputs[0]);
    rows_.plan(conv_, inputs[0], outputs[0], params_.activation);
  }

  std::size_t scratch_bytes() const {
    if (params_.depth_multiplier == 1) return 0;
    return within_limits({conv_.input.batch, conv_.input.pixels(), conv_.output.channels}).size() * sizeof(T);
  }

  std::string_view variant() const { return rows_.name(); }

  void run(const Call<Cpu>& call) const {
    constexpr Index worthwhile_macs = 128 << 10;
    const std::byte* input = params_.depth_multiplier == 1 ? data_as(call.inputs[0]) : repeat_channels(call);
    const Index pixel_bytes = conv_.output.channels * Index{sizeof(T)};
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
    T* target = reinterpret_cast<T*>(call.scratch);
    for (const T value : std::span(data_as<T>(call.inputs[0]), call.inputs[0].size()))
      target = std::fill_n(target, params_.depth_multiplier, value);
    return call.scratch;
  }

  DepthwiseRowMaker rows_;
  Cpu cpu_;
  DepthwiseConv2dParams params_;
  Convolution conv_;
};

}  // namespace weft::inline v1::detail
