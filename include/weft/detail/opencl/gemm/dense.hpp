#pragma once

#include <optional>
#include <span>
#include <string>

#include "weft/detail/opencl/gemm/pooled_input.hpp"
#include "weft/detail/opencl/gemm/winograd.hpp"

namespace weft::inline v1::detail {

/// Whether float weights lose nothing as halves, as is so when a model was stored in half.
inline bool fit_halves(const AnyConstView& weights) {
  if (weights.type() != DataType::float32) return weights.type() == DataType::float16;
  const float* first = data_as<float>(weights);
  return std::all_of(first, first + weights.size(), [](float weight) { return half(weight) == weight; });
}

/// The densest format for a GEMM. A transposed convolution takes no bytes, because the correction for the
/// input's zero point would differ from phase to phase.
inline SumFormat gemm_format(const OpenCL& gpu, DataType type, const Filter& filter,
                             const AnyConstView& weights, bool transposed) {
  if (type == DataType::float16 && has_tensor_cores(gpu.device()) && fit_halves(weights))
    return {Arithmetic::halves, type, DataType::int32};
  if (!is_8bit(type) || transposed || filter.inputs <= 4) return SumFormat::plain(type, weights.type());
  return {Arithmetic::bytes, type, DataType::int32,
          weights.quantization().zero_point + sign_flip(weights.type())};
}

/// A channels-last convolution of the implicit-GEMM family. It is a tunable kernel.
class DenseConvolution {
 public:
  /// What is known of a convolution before its input is.
  struct Setup {
    Filter filter;
    DataType type = DataType::float32;
    bool transposed = false;
    Clamp activation{};
    std::optional<ResidualAdd> add{};
  };

  DenseConvolution(const OpenCL& gpu, const Setup& setup, Weights weights)
      : DenseConvolution(gpu, setup, weights,
                         gemm_format(gpu, setup.type, setup.filter, weights[0], setup.transposed)) {}

  const DeviceFilter& filter() const { return filter_; }
  DeviceSink& sink() { return filter_.sink(); }

  /// Whether it can do the work of the feeder of its input. The rows take about as much local memory as a
  /// pooling's spare, and a third part is left for the partial sums.
  bool takes_feeder(const Convolution& conv, const Merger& merger) const {
    const OpenCLDevice& device = gemm_.gpu().device();
    const bool is_pointwise = conv.window == Window{} && conv.filter.groups == 1 && !conv.transposed;
    if (!is_pointwise || merger.inputs.size() > 1 || filter_.format().arithmetic == Arithmetic::integer)
      return false;
    const std::optional<GemmPrologue> pooling = pooling_of(merger);
    return pooling && device.has_fast_local_memory && 3 * pooling->spare_bytes < device.local_memory_bytes;
  }

  /// All of `plan` but the choice of a variant.
  void describe_problem(const Convolution& conv, Infos inputs, const TensorInfo& output) {
    filter_.plan(gemm_.gpu(), inputs, output);
    gemm_.plan(conv);
    gemm_.store_sums(output.type == DataType::int32);
  }

  void plan(const Convolution& conv, Infos inputs, const TensorInfo& output) {
    describe_problem(conv, inputs, output);
    const Merger* const merger = filter_.sink().merger();
    const bool pools = merger != nullptr && merger->feeds_first_input();
    pooling_ = pools ? pooling_of(*merger) : std::nullopt;
    gemm_.set_prologue(pooling_.value_or(GemmPrologue{}));
    choose_variant(gemm_.gpu(), *this, pools ? Infos(&merger->feeders[0].input, 1) : inputs, output);
    if (winograd_ && !variant_.winograd) winograd_->release();
  }

  void run(const Call<OpenCL>& call) {
    if (variant_.winograd) return winograd_->run(filter_, call);
    gemm_.run(filter_, call, filter_.weights());
  }

  std::span<const GemmVariant> variants() const { return gemm_.variants(); }
  std::string problem() const { return gemm_.problem(); }
  std::string variant_name() const { return to_string(variant_); }

  double estimate(const GemmVariant& variant) const {
    const Convolution& conv = gemm_.convolution();
    if (pooling_ && !(GemmPrologue::suits(variant) && gemm_.has_room(variant, pooling_->spare_bytes)))
      return unsuitable;
    if (!variant.winograd) return gemm_.estimate(variant);
    if (!DeviceWinograd::suits(conv, gemm_.gpu().device())) return unsuitable;
    return estimate_winograd(
        gemm_.gpu(),
        {DeviceWinograd::tiles(conv), conv.filter.outputs, conv.filter.inputs / 4, DeviceWinograd::planes},
        variant);
  }

  void use(const GemmVariant& variant) {
    variant_ = variant;
    if (variant.winograd) return winograd_->use(gemm_.convolution(), filter_, variant);
    gemm_.use(variant, filter_);
  }

 private:
  DenseConvolution(const OpenCL& gpu, const Setup& setup, Weights weights, const SumFormat& format)
      : filter_(gpu, gemm_layout(setup.filter, format), format, weights, setup.activation, setup.add),
        gemm_(gpu, format, DeviceWinograd::suits(setup.filter, format)) {
    if (DeviceWinograd::suits(setup.filter, format)) winograd_.emplace(gpu);
  }

  std::optional<GemmPrologue> pooling_of(const Merger& merger) const {
    if (merger.feeders.size() > 1) return std::nullopt;
    return pooling_prologue(merger.feeders[0], merger.inputs[0], filter_.layout().filter.inputs,
                            filter_.format());
  }

  DeviceFilter filter_;
  GemmLaunch gemm_;
  std::optional<DeviceWinograd> winograd_;
  std::optional<GemmPrologue> pooling_;
  GemmVariant variant_;
};

}  // namespace weft::inline v1::detail
