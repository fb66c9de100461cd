#pragma once

#include <algorithm>
#include <vector>

#include "weft/cpu/channels_last.hpp"
#include "weft/cpu/kernels/gemm/pass.hpp"

namespace weft::inline v1::detail {

/// Any convolution, as a list of ordinary ones: one for each group or, if it is transposed, one for each
/// phase. A phase is the outputs that meet the same taps, every `stride`th along each axis, so no product
/// with an inserted zero is ever formed.
class GemmConvolution {
 public:
  /// How the taps of a filter fall into passes and runs.
  struct Arrangement {
    /// The strides of a transposed convolution along height and width.
    std::array<int, 2> phases{1, 1};
    bool transposed = false;
    Index column_dilation = 1;
  };

  GemmConvolution(const Cpu& cpu, const GemmKernels& kernels, const Filter& filter,
                  const Arrangement& arrangement, Weights weights)
      : cpu_(cpu) {
    require<ResourceError>(Index{arrangement.phases[0]} * arrangement.phases[1] <= most_phases,
                           "TransposeConv2d: the strides are ", arrangement.phases,
                           ", expected a product of at most ", most_phases);
    parts_ = std::vector<Part>(filter.groups * arrangement.phases[0] * arrangement.phases[1]);
    auto part = parts_.begin();
    for (Index group = 0; group < filter.groups; ++group) {
      for (Index row = 0; row < arrangement.phases[0]; ++row) {
        for (Index column = 0; column < arrangement.phases[1]; ++column, ++part) {
          part->group = group;
          part->phase = {0, row, column};
          pack_part(kernels, filter, arrangement, weights, *part);
        }
      }
    }
  }

  void plan(const Convolution& conv, const TensorInfo& input, const TensorInfo& output,
            const Clamp& activation, bool whole_pixels = false) {
    worker_scratch_ = 0;
    for (Part& part : parts_) {
      const PassGeometry geometry =
          conv.transposed ? phase_geometry(conv, part) : group_geometry(conv, part.group);
      part.idle = geometry.count[1] * geometry.count[2] == 0;
      part.pass.set_types(input, output, activation);
      if (part.idle) continue;
      part.pass.set_geometry(geometry, cpu_.threads(), whole_pixels);
      worker_scratch_ = std::max(worker_scratch_, part.pass.worker_scratch());
    }
  }

  std::size_t scratch_bytes() const { return static_cast<std::size_t>(worker_scratch_ * cpu_.threads()); }
  /// Those of the first group and phase.
  const GemmWeights& weights() const { return parts_[0].pass.weights(); }
  std::string_view variant() const { return parts_[0].pass.matrix().kernels().name; }

  /// `done`, which needs `whole_pixels` and no transposition, sees each band once all groups have written it.
  void run(const Call<Cpu>& call, const GemmPass::BandDone* done = nullptr) const {
    for (const Part& part : parts_) {
      if (part.idle) continue;
      part.pass.run(cpu_, data_as(call.inputs[0]), data_as(call.outputs[0]), call.scratch,
                    &part == &parts_.back() ? done : nullptr);
    }
  }

 private:
  static constexpr Index most_phases = 1 << 16;

  struct Part {
    Index group = 0;
    /// The first of the part's taps along each axis, and how many it has.
    Volume::Position phase{};
    Volume::Position kernel{};
    GemmPass pass{};
    bool idle = false;
  };

  void pack_part(const GemmKernels& kernels, const Filter& filter, const Arrangement& arrangement,
                 Weights weights, Part& part) const {
    const Volume::Position steps{1, arrangement.phases[0], arrangement.phases[1]};
    for (std::size_t axis = 0; axis < steps.size(); ++axis)
      part.kernel[axis] = divide_up(filter.kernel[axis] - part.phase[axis], steps[axis]);
    const Volume own{.extents = part.kernel};
    std::vector<Index> taps(own.pixels());
    for (Index index = 0; index < own.pixels(); ++index) {
      Volume::Position tap = own.position(index);
      for (std::size_t axis = 0; axis < steps.size(); ++axis)
        tap[axis] = part.phase[axis] + tap[axis] * steps[axis];
      taps[index] = Volume{.extents = filter.kernel}.pixel(tap);
    }
    if (arrangement.transposed) std::reverse(taps.begin(), taps.end());  // later taps meet earlier inputs
    const Index taps_per_run =
        GemmPass::merges_taps(arrangement.column_dilation) ? std::max<Index>(own.width(), 1) : 1;
    const MatrixSource source{filter, part.group * filter.group_outputs(), filter.group_outputs(), taps,
                              taps_per_run};
    part.pass = GemmPass(GemmWeights::make(kernels, source, weights, false, cpu_.allocator()));
  }

  static PassGeometry group_geometry(const Convolution& conv, Index group) {
    const Volume& output = conv.output;
    const Index channels = output.channels;
    PassGeometry geometry{
        .input = conv.input,
        .window = conv.window,
        .count = output.extents,
        .output_strides = {output.pixels() * channels, output.height() * output.width() * channels,
                           output.width() * channels, channels}};
    if (conv.window == Window{})
      geometry = PassGeometry::dense_rows(output.batch * output.pixels(), conv.input.channels, channels);
    geometry.channels = {group * conv.filter.inputs, (group + 1) * conv.filter.inputs};
    geometry.output_origin = group * conv.filter.group_outputs();
    return geometry;
  }

  static PassGeometry phase_geometry(const Convolution& conv, const Part& part) {
    const Volume& output = conv.output;
    PassGeometry geometry{.input = conv.input,
                          .channels = {0, conv.input.channels},
                          .output_strides = {output.pixels() * output.channels, 0,
                                             output.width() * output.channels, output.channels}};
    for (std::size_t axis = 1; axis < 3; ++axis) {
      const Index stride = conv.window[axis].stride;
      const Index lead = conv.window[axis].before - part.phase[axis];
      const Index first = (stride - lead % stride) % stride;  // the first output of the phase
      geometry.count[axis] = divide_up(output.extents[axis] - first, stride);
      geometry.window[axis] = {.kernel = part.kernel[axis],
                               .before = part.kernel[axis] - 1 - (first + lead) / stride};
      geometry.output_origin += first * geometry.output_strides[axis + 1];
      geometry.output_strides[axis + 1] *= stride;
    }
    return geometry;
  }

  Cpu cpu_;
  std::vector<Part> parts_;
  Index worker_scratch_ = 0;
};

/// The micro-kernels for a matrix product whose time goes into reading weights, so that int8 ones are
/// better left narrow even under float activations.
template <class T>
const GemmKernels& compact_kernels(Isa isa, const TensorInfo& weights) {
  if constexpr (OneOf<T, FloatTypes>) {
    if (weights.type == DataType::int8 && weights.quantization.zero_point == 0)
      return hybrid_kernels<T>(isa, weights.shape.size());
  }
  return gemm_kernels<T>(isa, weights.type);
}

/// The kernel of an operator of the implicit-GEMM family, on channels-last tensors.
template <class Params, class T>
class ConvolutionKernel {
 public:
  ConvolutionKernel(const Cpu& cpu, const Params& params, Weights weights)
      : params_(params),
        filter_(Definition<Params>::filter(params, weights[0].shape())),
        convolution_(cpu, kernels(cpu.isa(), weights[0].info()), filter_, arrangement(params), weights) {}

  void plan(Infos inputs, Infos outputs, bool whole_pixels = false) {
    convolution_.plan(Definition<Params>::resolve(params_, filter_, inputs[0]), inputs[0], outputs[0],
                      params_.activation, whole_pixels);
  }

  void run(const Call<Cpu>& call, const GemmPass::BandDone* done = nullptr) const {
    convolution_.run(call, done);
  }
  std::size_t scratch_bytes() const { return convolution_.scratch_bytes(); }
  const GemmWeights& weights() const { return convolution_.weights(); }
  std::string_view variant() const { return convolution_.variant(); }

 private:
  static constexpr bool windowed = requires(Params params) { params.strides; };

  static const GemmKernels& kernels(Isa isa, const TensorInfo& weights) {
    if constexpr (windowed) {
      return gemm_kernels<T>(isa, weights.type);
    } else {
      return compact_kernels<T>(isa, weights);
    }
  }

  static GemmConvolution::Arrangement arrangement([[maybe_unused]] const Params& params) {
    if constexpr (requires { params.dilations; }) {
      return {.column_dilation = params.dilations.back()};
    } else if constexpr (windowed) {
      return {.phases = params.strides, .transposed = true};
    } else {
      return {};
    }
  }

  Params params_;
  Filter filter_;
  GemmConvolution convolution_;
};

}  // namespace weft::inline v1::detail
