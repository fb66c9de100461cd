#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "weft/detail/families/depthwise/bottleneck.hpp"
#include "weft/detail/opencl/depthwise/kernel.hpp"

namespace weft::inline v1::detail {

/// A variant of the GEMM that computes its own input, or else a launch for each of the two convolutions.
struct SeparableVariant {
  bool fused = false;
  GemmVariant gemm{};

  int launches() const { return fused ? 1 : 2; }
};

inline std::string to_string(const SeparableVariant& variant) {
  return variant.fused ? text("fused ", variant.gemm) : "separate";
}

/// A depthwise convolution and the pointwise one after it. It is a tunable kernel. Its inputs are the
/// depthwise convolution's, any residual, and last a tensor that may take the result between the two.
class SeparableConvolution {
 public:
  SeparableConvolution(const OpenCL& gpu, DepthwiseConvolution depthwise, DenseConvolution pointwise)
      : depthwise_(std::move(depthwise)),
        pointwise_(std::move(pointwise)),
        fused_(gpu, pointwise_.filter().format()) {
    std::vector<SeparableVariant> variants(1);
    for (const GemmVariant& gemm : fused_.variants()) {
      if (gemm.method != GemmMethod::tiled) variants.push_back({true, gemm});
    }
    variants_ = std::make_shared<const std::vector<SeparableVariant>>(std::move(variants));
  }

  void plan(const Convolution& depthwise, const Convolution& pointwise, Infos inputs,
            const TensorInfo& output) {
    source_ = inputs[0];
    pointwise_inputs_ = {inputs.back(), inputs[1]};
    output_ = output;
    stages_planned_ = false;
    depthwise_.describe_problem(depthwise, inputs, inputs.back());
    pointwise_.describe_problem(pointwise, Infos(pointwise_inputs_).first(inputs.size() - 1), output);
    fused_.plan(pointwise);
    choose_variant(fused_.gpu(), *this, inputs, output);
  }

  void run(const Call<OpenCL>& call) {
    if (variant_.fused && is_aligned(call)) {
      const DeviceFilter& taps = depthwise_.filter();
      fused_.run(pointwise_.filter(), call, pointwise_.filter().weights(), taps.weights(), taps.biases(),
                 taps.scales(), taps.constants(), height_, width_, quads_,
                 LocalMemory{staged_bytes(variant_.gemm)});
      return;
    }
    plan_stages();
    depthwise_.run({call.inputs.first(1), call.inputs.last(1)});
    const std::array inputs{call.inputs.back(), call.inputs[1]};
    pointwise_.run({std::span(inputs).first(call.inputs.size() - 1), call.outputs});
  }

  std::span<const SeparableVariant> variants() const { return *variants_; }
  std::string problem() const { return text(depthwise_.problem(), " then ", fused_.problem()); }
  std::string variant_name() const { return to_string(variant_); }

  double estimate(const SeparableVariant& variant) const {
    const OpenCLDevice& device = fused_.gpu().device();
    const Filter& filter = depthwise_.convolution().filter;
    if (!variant.fused) return estimate_separate(device, fused_.size(), filter, fused_.variants());
    const bool fits =
        staged_bytes(variant.gemm) + variant.gemm.local_bytes(format()) < device.local_memory_bytes;
    return fits && can_fuse() ? estimate_fused(device, fused_.size(), filter, variant.gemm) : unsuitable;
  }

  void use(const SeparableVariant& variant) {
    variant_ = variant;
    if (!variant.fused) return plan_stages();
    const Convolution& conv = depthwise_.convolution();
    height_ = ConvolutionAxis(conv, 1);
    width_ = ConvolutionAxis(conv, 2);
    quads_ = Divisor(conv.output.channels / 4);
    fused_.fuse_depthwise(conv.filter.kernel[1], depthwise_.filter().format().weights);
    fused_.use(variant.gemm);
  }

 private:
  const SumFormat& format() const { return pointwise_.filter().format(); }

  bool can_fuse() const {
    constexpr Index widest = 5;
    const Filter& filter = depthwise_.convolution().filter;
    return filter.kernel[1] == filter.kernel[2] && filter.kernel[1] <= widest &&
           format().arithmetic != Arithmetic::integer && filter.outputs % format().chunk_channels() == 0 &&
           fused_.size().columns % 4 == 0;
  }

  std::size_t staged_bytes(const GemmVariant& variant) const {
    return vector_bytes * variant.block_rows() * (fused_.size().steps + 1);
  }

  /// Only on demand, because it builds programs.
  void plan_stages() {
    if (stages_planned_) return;
    choose_variant(fused_.gpu(), depthwise_, {&source_, 1}, pointwise_inputs_[0]);
    choose_variant(fused_.gpu(), pointwise_,
                   Infos(pointwise_inputs_).first(pointwise_.filter().adds_residual() ? 2 : 1), output_);
    stages_planned_ = true;
  }

  DepthwiseConvolution depthwise_;
  DenseConvolution pointwise_;
  GemmLaunch fused_;
  std::shared_ptr<const std::vector<SeparableVariant>> variants_;
  SeparableVariant variant_;
  TensorInfo source_;
  std::array<TensorInfo, 2> pointwise_inputs_;
  TensorInfo output_;
  bool stages_planned_ = false;
  ConvolutionAxis height_;
  ConvolutionAxis width_;
  Divisor quads_;
};

}  // namespace weft::inline v1::detail
