#pragma once

#include <algorithm>
#include <optional>

#include "weft/detail/cpu/depthwise/bottleneck_plan.hpp"
#include "weft/detail/cpu/depthwise/rows.hpp"
#include "weft/detail/cpu/gemm/banded_gemm.hpp"
#include "weft/detail/cpu/gemm/residual.hpp"
#include "weft/detail/families/depthwise/bottleneck.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// Runs expand, depthwise, project and add on one band of rows after another, so that the wide tensors
/// between them never leave the cache. Each thread takes its own rows through the whole block, and keeps
/// the expanded ones in a ring; it recomputes only the row or two that it shares with a neighbour.
///
/// Where the expanded image is small, that overlap would cost more than it saves, so threads first expand
/// the image together.
class Bottleneck {
 public:
  /// What depends on the element type.
  struct Kernels {
    const GemmKernels& expand;
    const GemmKernels& project;
    DepthwiseRowMaker depthwise;
    ResidualAdder adder;
  };

  Bottleneck(const Cpu& cpu, const BottleneckParams& params, Weights weights, const Kernels& kernels)
      : depthwise_(kernels.depthwise),
        cpu_(cpu),
        params_(params),
        project_(pointwise(kernels.project, weights.last(2))),
        adder_(kernels.adder) {
    if (params.expand) expand_ = pointwise(kernels.expand, weights.first(2));
    for (std::size_t index = 0; index < weights_.size(); ++index) weights_[index] = weights[index].info();
  }

  void plan(Infos inputs, Infos outputs) {
    const BottleneckTensors tensors = Definition<BottleneckParams>::tensors(params_, {inputs, weights_});
    const TensorInfo filtered = as_staged(tensors.filtered);
    const TensorInfo projected = inputs.size() > 1 ? adder_.plan(inputs[1], outputs[0]) : outputs[0];
    conv_ =
        Definition<DepthwiseConv2dParams>::resolve(params_.depthwise, depthwise_.filter(), tensors.expanded);
    element_bytes_ = static_cast<Index>(size_of(inputs[0].type));
    input_channels_ = inputs[0].shape.back();
    output_channels_ = outputs[0].shape.back();
    depthwise_.plan(conv_, tensors.expanded, filtered, params_.depthwise.activation);
    adds_in_tiles_ = inputs.size() > 1 && ResidualAdder::fits_tiles(project_.matrix().kernels(), outputs[0],
                                                                    params_.project.activation);
    project_.set_types(filtered, projected,
                       adds_in_tiles_ ? adder_.activation() : params_.project.activation);
    if (expand_) expand_->set_types(inputs[0], tensors.expanded, params_.expand->activation);
    bands_ = plan_bottleneck(
        {.depthwise = conv_,
         .element_bytes = element_bytes_,
         .weight_bytes = project_.matrix().bytes() + (expand_ ? expand_->matrix().bytes() : 0),
         .projecting_macs_per_pixel = project_.matrix().macs_per_patch(),
         .expands = expand_.has_value(),
         .threads = workers_of(cpu_)},
        processor_of(cpu_).caches);
    lay_out_scratch();
  }

  std::size_t scratch_bytes() const {
    return addressable(shared_bytes_ + worker_bytes_ * Index{workers_of(cpu_)});
  }
  static std::string_view variant() { return "fused rows"; }

  void run(const Call<Cpu>& call) const {
    const bool expands_first = expand_ && !bands_.uses_ring;
    std::byte* const workers = call.scratch + shared_bytes_;
    if (expands_first && conv_.input.pixels() > 0)
      expand_->run(cpu_, data_as(call.inputs[0]), call.scratch, workers);
    const std::byte* source = expands_first ? call.scratch : data_as(call.inputs[0]);
    const Index height = conv_.output.height();
    parallel_for(cpu_, conv_.output.batch * height, bands_.grain, [&](Index first, Index last, int worker) {
      Relay::Leg leg(call.relay, worker);
      for (Index image = first / height; image * height < last; ++image) {
        run_rows(call, source, image,
                 {std::max<Index>(first - image * height, 0), std::min(last - image * height, height)},
                 workers + worker * worker_bytes_, leg);
      }
    });
  }

 private:
  BandedGemm pointwise(const GemmKernels& kernels, Weights weights) const {
    const Shape& shape = weights[0].shape();
    return BandedGemm(GemmWeights::make(kernels,
                                        {Filter::outputs_first(shape[0], {1, 1, 1}, shape[3]), 0, shape[0]},
                                        weights, false, cpu_.allocator()));
  }

  /// The same real values in the 8-bit type that the projection reads without converting.
  TensorInfo as_staged(TensorInfo info) const {
    const GemmKernels& kernels = project_.matrix().kernels();
    if (!is_8bit(kernels.input)) return info;
    info.quantization = {info.quantization.scale_at(), Stager(kernels, info).zero_point()};
    info.type = kernels.input;
    return info;
  }

  Index wide_row_bytes(const Volume& volume) const {
    return volume.width() * volume.channels * element_bytes_;
  }

  void lay_out_scratch() {
    const Index wide = conv_.output.channels;
    const Index expanded_pixels =
        std::max<Index>((bands_.uses_ring ? bands_.ring_rows : conv_.input.batch * conv_.input.height()) *
                            conv_.input.width(),
                        1);
    if (expand_)
      expand_->set_geometry(GemmGeometry::dense_rows(expanded_pixels, input_channels_, wide),
                            processor_of(cpu_).caches, bands_.uses_ring ? 1 : workers_of(cpu_), true);
    project_.set_geometry(
        GemmGeometry::dense_rows(bands_.band_rows * conv_.output.width(), wide, output_channels_),
        processor_of(cpu_).caches, 1);
    const Index expanded_bytes = expand_ ? expanded_pixels * wide * element_bytes_ : 0;
    BufferLayout worker;
    worker.add(std::max(project_.worker_scratch(), expand_ ? expand_->worker_scratch() : 0));
    filtered_ = worker.add(bands_.band_rows * wide_row_bytes(conv_.output));
    ring_ = worker.add(bands_.uses_ring ? expanded_bytes : 0);
    worker_bytes_ = worker.bytes();
    shared_bytes_ = bands_.uses_ring ? 0 : round_up(addressable(expanded_bytes), cache_line);
  }

  void expand_into_ring(const std::byte* image, IndexRange rows, std::byte* scratch) const {
    const Index width = conv_.input.width();
    while (rows.first < rows.last) {
      const Index slot = rows.first % bands_.ring_rows;
      const Index count = std::min(rows.size(), bands_.ring_rows - slot);
      expand_->run_rows(count * width, image + rows.first * width * input_channels_ * element_bytes_,
                        ring_.in(scratch) + slot * wide_row_bytes(conv_.input), scratch);
      rows.first += count;
    }
  }

  void run_rows(const Call<Cpu>& call, const std::byte* source, Index image, IndexRange rows,
                std::byte* scratch, Relay::Leg& leg) const {
    const WindowAxis& down = conv_.window[1];
    const Index height = conv_.input.height();
    const Index row_elements = conv_.output.width() * output_channels_;
    source += image * conv_.input.pixels() * (bands_.uses_ring ? input_channels_ : conv_.input.channels) *
              element_bytes_;
    const RowRing ring{bands_.uses_ring ? ring_.in(scratch) : source, wide_row_bytes(conv_.input), height,
                       bands_.uses_ring ? bands_.ring_rows : height};
    Index expanded = 0;  // the first row that is not yet in the ring
    for (Index first = rows.first; first < rows.last; first += bands_.band_rows) {
      const IndexRange band{first, std::min(first + bands_.band_rows, rows.last)};
      if (bands_.uses_ring) {
        const IndexRange needed{std::max(down.source(band.first, 0), expanded),
                                std::min(down.source(band.last - 1, down.kernel - 1) + 1, height)};
        expand_into_ring(source, needed, scratch);
        expanded = std::max(expanded, needed.last);
      }
      depthwise_.run(ring, band, {0, conv_.output.width()}, filtered_.in(scratch));
      const Index offset = (image * conv_.output.height() + band.first) * row_elements;
      project_.run_rows(band.size() * conv_.output.width(), filtered_.in(scratch),
                        data_as(call.outputs[0]) + offset * element_bytes_, scratch,
                        adds_in_tiles_ ? data_as(call.inputs[1]) + offset * element_bytes_ : nullptr);
      const IndexRange elements{offset, offset + band.size() * row_elements};
      if (call.inputs.size() > 1 && !adds_in_tiles_)
        adder_(data_as(call.outputs[0]), data_as(call.inputs[1]), elements);
      leg.finish(elements);
    }
  }

  DepthwiseRowMaker depthwise_;
  Cpu cpu_;
  BottleneckParams params_;
  std::array<TensorInfo, Definition<BottleneckParams>::weight_count> weights_;
  std::optional<BandedGemm> expand_;
  BandedGemm project_;
  ResidualAdder adder_;

  /// Of the depthwise stage.
  Convolution conv_;
  bool adds_in_tiles_ = false;
  Index element_bytes_ = 0;
  Index input_channels_ = 0;
  Index output_channels_ = 0;
  BottleneckPlan bands_;
  BufferLayout::Slot<std::byte> filtered_;
  BufferLayout::Slot<std::byte> ring_;
  std::size_t worker_bytes_ = 0;
  std::size_t shared_bytes_ = 0;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

namespace weft::inline v1::detail {

template <class T>
struct Implementation<BottleneckParams, T, Cpu> {
  using Kernel = Bottleneck;
  static Kernel make(const Cpu& cpu, const BottleneckParams& params, Weights weights) {
    const Features features = features_of(cpu);
    return {cpu,
            params,
            weights,
            {gemm_kernels<T>(features, weights[0].type()), gemm_kernels<T>(features, weights[4].type()),
             DepthwiseRowMaker::make<T>(cpu, params.depthwise, weights.subspan(2, 2)),
             ResidualAdder::of<T>(features, params.add.value_or(ResidualAdd{}))}};
  }
};

}  // namespace weft::inline v1::detail
