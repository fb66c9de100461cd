#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

#include "weft/detail/cpu/copy/channels_last.hpp"
#include "weft/detail/cpu/gemm/banded_gemm.hpp"
#include "weft/detail/cpu/gemm/residual.hpp"
#include "weft/detail/families/gemm/residual_conv2d.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// An algorithm that needs fewer products than the implicit GEMM on some layers. It is behind an interface so
/// that only the operators and types which can use one compile it.
class ConvolutionShortcut {
 public:
  virtual ~ConvolutionShortcut() = default;
  virtual std::unique_ptr<ConvolutionShortcut> clone() const = 0;
  virtual std::string_view name() const = 0;
  /// Returns the bytes of scratch that it needs, or nothing if it does not pay on these sizes.
  virtual std::optional<std::size_t> plan(const Convolution& conv, const Clamp& activation) = 0;
  /// Returns false if it cannot serve this data, and the implicit GEMM must.
  virtual bool run(const Call<Cpu>& call) const = 0;
};

/// What a convolution's kernel takes from the element type and the operator.
struct ConvolutionRoutines {
  const GemmKernels& gemm;
  /// For the layout NCHW.
  std::optional<ChannelsLastCopies> copies{};
  /// Starts from the filter as the implicit GEMM has packed it, and gives null if it does not suit the form.
  std::unique_ptr<ConvolutionShortcut> (*make_shortcut)(const Cpu&, const ConvolutionForm&,
                                                        const GemmWeights&) = nullptr;
  /// For a second input, which is added to the result.
  std::optional<ResidualAdder> adder{};
};

/// The kernel of every operator that is an implicit GEMM with packed weights. It sees a transposed
/// convolution as a list of ordinary ones, one for each phase. A phase is the outputs that meet the same
/// taps, every `stride`th along each axis, so no product with an inserted zero is ever formed.
class ConvolutionKernel {
 public:
  WEFT_COLD ConvolutionKernel(const Cpu& cpu, const ConvolutionForm& form, Weights weights,
                              const ConvolutionRoutines& routines)
      : cpu_(cpu), form_(form), adder_(routines.adder) {
    if (form.layout == Layout::nchw) copies_ = routines.copies;
    pack_parts(routines.gemm, weights);
    if (routines.make_shortcut != nullptr)
      shortcut_ = routines.make_shortcut(cpu, form, parts_[0].gemm.weights());
  }

  WEFT_COLD ~ConvolutionKernel() = default;

  WEFT_COLD ConvolutionKernel(const ConvolutionKernel& other)
      : cpu_(other.cpu_),
        form_(other.form_),
        adder_(other.adder_),
        copies_(other.copies_),
        parts_(other.parts_),
        shortcut_(other.shortcut_ ? other.shortcut_->clone() : nullptr) {}

  bool takes_output_pitch() const { return !copies_ && !adder_; }
  void set_output_pitch(Index pitch) { output_pitch_ = pitch; }

  void plan(Infos inputs, Infos outputs) {
    if (!copies_) return plan_channels_last(inputs, outputs[0]);
    tensors_.plan(inputs, outputs);
    plan_channels_last(tensors_.inputs(), tensors_.outputs()[0]);
    scratch_bytes_ = copies_->plan(cpu_, tensors_, scratch_bytes_);
  }

  std::size_t scratch_bytes() const { return scratch_bytes_; }

  std::string_view variant() const {
    return takes_shortcut_ ? shortcut_->name() : parts_[0].gemm.matrix().kernels().name;
  }

  void run(const Call<Cpu>& call, InputScales scales = {}) {
    run_channels_last(copies_ ? copies_->enter(cpu_, tensors_, call) : call, scales);
    if (copies_) copies_->leave(cpu_, tensors_, call);
  }

 private:
  struct Part {
    /// The first of the part's taps along each axis, and how many it has.
    Volume::Position phase{};
    Volume::Position kernel{};
    BandedGemm gemm{};
    bool idle = false;
  };

  bool is_transposed() const { return form_.kind == ConvolutionForm::Kind::transposed; }

  void pack_parts(const GemmKernels& kernels, Weights weights) {
    constexpr Index most_phases = 1 << 16;
    const Volume phases{.extents = {1, is_transposed() ? form_.window[1].stride : 1,
                                    is_transposed() ? form_.window[2].stride : 1}};
    require<ResourceError>(phases.pixels() <= most_phases, "TransposeConv2d: the strides are ",
                           std::array{phases.height(), phases.width()}, ", expected a product of at most ",
                           most_phases);
    parts_ = std::vector<Part>(phases.pixels());
    for (Index index = 0; Part & part : parts_) {
      part.phase = phases.position(index++);
      pack_part(kernels, phases.extents, weights, part);
    }
  }

  /// The part takes every `steps`th tap along each axis.
  WEFT_COLD void pack_part(const GemmKernels& kernels, const Volume::Position& steps, Weights weights,
                           Part& part) const {
    const Filter& filter = form_.filter;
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
    if (is_transposed()) std::reverse(taps.begin(), taps.end());  // later taps meet earlier inputs

    const bool merges_taps = BandedGemm::merges_taps(form_.window[2].dilation, filter.groups);
    for (Index group = 0; group < filter.groups; ++group) {
      const MatrixSource source{filter, group * filter.group_outputs(), filter.group_outputs(), taps,
                                merges_taps ? std::max<Index>(own.width(), 1) : 1};
      part.gemm.add_group(GemmWeights::make(kernels, source, weights, false, cpu_.allocator()));
    }
  }

  void plan_channels_last(Infos inputs, const TensorInfo& output) {
    Convolution conv = form_.between(inputs[0].shape, output.shape);
    // The filter says how many channels to write, and the output's own count only how far apart pixels are.
    if (output_pitch_ > 0) conv.output.channels = output_pitch_;
    adds_ = inputs.size() > 1;
    const TensorInfo convolved = adds_ ? adder_->plan(inputs[1], output) : output;
    Index worker_scratch = 0;
    for (Part& part : parts_) {
      const GemmGeometry geometry =
          conv.transposed ? phase_geometry(conv, part) : plain_geometry(conv.with_column_as_row());
      part.idle = geometry.count[1] * geometry.count[2] == 0;
      adds_in_tiles_ =
          adds_ && ResidualAdder::fits_tiles(part.gemm.matrix().kernels(), output, form_.activation);
      part.gemm.set_types(inputs[0], convolved, adds_in_tiles_ ? adder_->activation() : form_.activation);
      if (part.idle) continue;
      part.gemm.set_geometry(geometry, processor_of(cpu_).caches, workers_of(cpu_), adds_ && !adds_in_tiles_);
      worker_scratch = std::max(worker_scratch, part.gemm.worker_scratch());
    }
    const std::optional<std::size_t> shortcut_scratch =
        shortcut_ ? shortcut_->plan(conv, form_.activation) : std::nullopt;
    takes_shortcut_ = shortcut_scratch.has_value();
    scratch_bytes_ =
        std::max(static_cast<std::size_t>(worker_scratch * workers_of(cpu_)), shortcut_scratch.value_or(0));
  }

  void run_channels_last(const Call<Cpu>& call, InputScales scales) const {
    std::byte* const output = data_as(call.outputs[0]);
    const auto add_residual = [&](IndexRange elements) {
      (*adder_)(output, data_as(call.inputs[1]), elements);
    };
    Relay* const relay = is_transposed() || output_pitch_ > 0 ? nullptr : call.relay;
    if (takes_shortcut_) {
      if (shortcut_->run({call.inputs, call.outputs, call.scratch, adds_ ? nullptr : relay})) {
        if (adds_) add_residual({0, call.outputs[0].shape().size()});
        return;
      }
      if (relay != nullptr) relay->restart();
    }
    const BandedGemm::BandDone done(add_residual);
    for (const Part& part : parts_) {
      if (!part.idle)
        part.gemm.run(cpu_, data_as(call.inputs[0]), output, call.scratch,
                      adds_ && !adds_in_tiles_ ? &done : nullptr,
                      {scales, adds_in_tiles_ ? data_as(call.inputs[1]) : nullptr}, relay);
    }
  }

  GemmGeometry plain_geometry(const Convolution& conv) const {
    const Volume& output = conv.output;
    const Index channels = output.channels;
    if (conv.window == Window{}) {
      // Images that each have a scale stay apart.
      const Index images = parts_[0].gemm.matrix().kernels().dynamic ? output.batch : 1;
      const Index rows = output.batch / images * output.pixels();
      GemmGeometry geometry = GemmGeometry::dense_rows(rows, conv.input.channels, channels);
      geometry.input.batch = images;
      geometry.output_strides[0] = rows * channels;
      return geometry;
    }
    return {.input = conv.input,
            .window = conv.window,
            .count = output.extents,
            .output_strides = {output.pixels() * channels, output.height() * output.width() * channels,
                               output.width() * channels, channels}};
  }

  static GemmGeometry phase_geometry(const Convolution& conv, const Part& part) {
    const Volume& output = conv.output;
    GemmGeometry geometry{.input = conv.input,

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
  ConvolutionForm form_;
  std::optional<ResidualAdder> adder_;
  std::optional<ChannelsLastCopies> copies_;
  std::vector<Part> parts_;
  std::unique_ptr<ConvolutionShortcut> shortcut_;

  ChannelsLastTensors tensors_;
  Index output_pitch_ = 0;
  bool takes_shortcut_ = false;
  bool adds_ = false;
  bool adds_in_tiles_ = false;
  std::size_t scratch_bytes_ = 0;
};

template <class T>
ConvolutionRoutines convolution_routines(const Cpu& cpu, Weights weights) {
  return {gemm_kernels<T>(features_of(cpu), weights[0].type()), ChannelsLastCopies::of<T>()};
}

/// The implementation of a convolution that has no shortcut.
template <class Params, class T>
struct ByImplicitGemm {
  using Kernel = ConvolutionKernel;
  static Kernel make(const Cpu& cpu, const Params& params, Weights weights) {
    return {cpu, Definition<Params>::form(params, weights[0].shape()), weights,
            convolution_routines<T>(cpu, weights)};
  }
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS
