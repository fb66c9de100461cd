#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "weft/detail/families/gemm/residual_conv2d.hpp"
#include "weft/detail/opencl/gemm/packing.hpp"

namespace weft::inline v1::detail {

/// The kernels' `Constants`.
struct SumConstants {
  int flip = 0;
  int input_zero_point = 0;
  int weight_zero_point = 0;
  Clamp activation{};
  Rounding rounding{};
  int adds_residual = 0;
  int residual_zero_point = 0;
  QuantizedSum added{};
  Clamp added_activation{};
  Rounding added_rounding{};
};

/// A convolution's packed weights, and what turns its sums into outputs: the bias, the scales, the activation
/// and any residual. Copies share the weights.
class DeviceFilter {
 public:
  /// Without weights, it serves a product whose right operand arrives with each call.
  DeviceFilter(const OpenCL& gpu, const WeightLayout& layout, const SumFormat& format, Weights weights,
               const Clamp& activation = {}, std::optional<ResidualAdd> add = {})
      : layout_(layout), format_(format), activation_(activation), add_(std::move(add)) {
    auto shared = std::make_shared<Shared>();
    const bool biased = !weights.empty() && weights[1].info().present();
    if (!weights.empty()) {
      shared->weights = shared_weights(gpu, layout, format, weights[0]);
      weight_quantization_ = weights[0].quantization();
    }
    if (is_float(format.activations)) {
      const std::vector<float> biases = biased ? real_values(weights[1]) : std::vector<float>();
      biases_ = table<float>(gpu, [&](Index output) { return biased ? biases[output] : 0; });
    } else if (biased) {
      shared->biases = centered_values<Index>(weights[1]);
    }
    shared_ = std::move(shared);
  }

  const WeightLayout& layout() const { return layout_; }
  const SumFormat& format() const { return format_; }
  const AnyDeviceTensor& weights() const { return shared_->weights->packed; }
  const AnyDeviceTensor& biases() const { return biases_; }
  const AnyDeviceTensor& scales() const { return scales_; }
  const SumConstants& constants() const { return constants_; }
  bool adds_residual() const { return constants_.adds_residual != 0; }

  void set_weight_quantization(const Quantization& quantization) {
    if (quantization != weight_quantization_) tabled_.reset();
    weight_quantization_ = quantization;
  }

  /// `inputs` are the convolution's and, if it adds one, the residual.
  void plan(const OpenCL& gpu, Infos inputs, const TensorInfo& output) {
    const bool adds = add_ && inputs.size() > 1;
    constants_ = {.activation = activation_,
                  .adds_residual = adds ? 1 : 0,
                  .added_activation = add_ ? add_->activation : Clamp{}};
    if (is_float(format_.activations)) return;
    const TensorInfo convolved{output.type, {}, add_ ? add_->convolved : output.quantization};
    constants_.flip = sign_flip(inputs[0].type);
    constants_.input_zero_point = inputs[0].quantization.zero_point + constants_.flip;
    constants_.weight_zero_point = format_.weight_zero_point;
    constants_.rounding = Rounding(convolved, activation_);
    if (adds) {
      constants_.residual_zero_point = inputs[1].quantization.zero_point + constants_.flip;
      constants_.added = QuantizedSum(convolved.quantization, inputs[1].quantization, output);
      constants_.added_rounding = Rounding(output, add_->activation);
    }
    upload_tables(gpu, inputs[0], convolved);
  }

  /// Enqueues a kernel that takes an input, weights, `SINK_PARAMETERS` and then `more`.
  void launch(Launch& kernel, const Call<OpenCL>& call, const AnyDeviceTensor& weights,
              const auto&... more) const {
    kernel(call.inputs[0], weights, biases_, scales_, call.inputs[adds_residual() ? 1 : 0], call.outputs[0],
           constants_, more...);
  }

 private:
  struct Shared {
    std::shared_ptr<const DeviceWeights> weights = std::make_shared<const DeviceWeights>();
    std::vector<Index> biases;
  };

  template <class T>
  AnyDeviceTensor table(const OpenCL& gpu, const auto& value_of) const {
    std::vector<T> values(layout_.slots());
    for (Index output = 0; output < layout_.filter.outputs; ++output)
      values[layout_.slot(output)] = static_cast<T>(value_of(output));
    return upload_values(gpu, values);
  }

  /// Kernels on bytes sum `a * w - w0 * a` over padded chunks, which lacks `a0 * (w0 - w)` of the true
  /// `(a - a0) * (w - w0)`. That term does not depend on the input, so it joins the bias.
  Index bias(Index output) const {
    const Index own = shared_->biases.empty() ? 0 : shared_->biases[output];
    if (format_.arithmetic != Arithmetic::bytes) return own;
    const Index zero_points = layout_.filter.taps() * layout_.inputs * format_.weight_zero_point;
    return own + constants_.input_zero_point * (zero_points - shared_->weights->sums[output]);
  }

  void upload_tables(const OpenCL& gpu, const TensorInfo& input, const TensorInfo& output) {
    const std::pair quantizations(input.quantization, output.quantization);
    if (tabled_ == quantizations) return;
    tabled_.reset();
    const auto bias_of = [&](Index channel) { return bias(channel); };
    biases_ = is_8bit(input.type) ? table<std::int32_t>(gpu, bias_of) : table<std::int64_t>(gpu, bias_of);
    scales_ = table<float>(
        gpu, [&](Index channel) { return sum_multiplier(input, weight_quantization_, channel, output); });
    tabled_ = quantizations;
  }

  WeightLayout layout_;
  SumFormat format_;
  Clamp activation_;
  std::optional<ResidualAdd> add_;
  std::shared_ptr<const Shared> shared_;
  Quantization weight_quantization_;
  /// The quantisation of the input and the output for which the integer tables were made.
  std::optional<std::pair<Quantization, Quantization>> tabled_;
  AnyDeviceTensor biases_;
  AnyDeviceTensor scales_;
  SumConstants constants_;
};

inline bool is_aligned(const Call<OpenCL>& call) {
  const auto aligned = [](const AnyDeviceTensor& tensor) { return tensor.is_aligned(); };
  return std::all_of(call.inputs.begin(), call.inputs.end(), aligned) && aligned(call.outputs[0]);
}

}  // namespace weft::inline v1::detail
