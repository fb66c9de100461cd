#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "weft/detail/opencl/gemm/packing.hpp"
#include "weft/detail/opencl/gemm/sink.hpp"

namespace weft::inline v1::detail {

/// The kernels' `Constants`.
struct SumConstants {
  int flip = 0;
  int input_zero_point = 0;
  int weight_zero_point = 0;
  int slots = 0;
  Clamp activation{};
  Rounding rounding{};
};

/// A convolution's packed weights, and what turns its sums into outputs: the bias, the scales, the activation
/// and a sink. Copies share the weights.
class DeviceFilter {
 public:
  /// Without weights, it serves a product whose right operand arrives with each call.
  DeviceFilter(const OpenCL& gpu, const WeightLayout& layout, const SumFormat& format, Weights weights,
               const Clamp& activation = {}, std::optional<ResidualAdd> add = {})
      : layout_(layout), format_(format), activation_(activation), sink_(std::move(add)) {
    auto shared = std::make_shared<Shared>();
    const bool biased = !weights.empty() && weights[1].info().present();
    if (!weights.empty()) {
      shared->weights = shared_weights(gpu, layout, format, weights[0]);
      weight_quantization_ = weights[0].quantization();
    }
    if (is_float(format.activations)) {
      const std::vector<float> biases = biased ? real_values(weights[1]) : std::vector<float>();
      biases_ = upload_values(gpu, table<float>([&](Index output) { return biased ? biases[output] : 0; }));
    } else if (biased) {
      shared->biases = centered_values<Index>(weights[1]);
    }
    shared_ = std::move(shared);
  }

  const WeightLayout& layout() const { return layout_; }
  const SumFormat& format() const { return format_; }
  const AnyDeviceTensor& weights() const { return shared_->weights->packed; }
  /// For integers, the scales follow.
  const AnyDeviceTensor& biases() const { return biases_; }
  const SumConstants& constants() const { return constants_; }
  DeviceSink& sink() { return sink_; }
  const DeviceSink& sink() const { return sink_; }

  void set_weight_quantization(const Quantization& quantization) {
    if (quantization != weight_quantization_) tabled_.reset();
    weight_quantization_ = quantization;
  }

  /// `inputs` are the convolution's and, if it adds one, the residual.
  void plan(const OpenCL& gpu, Infos inputs, const TensorInfo& output) {
    sink_.plan(gpu, inputs, output);
    constants_ = {.slots = static_cast<int>(layout_.slots()), .activation = activation_};
    if (is_float(format_.activations)) return;
    const TensorInfo convolved{output.type, {}, sink_.add() ? sink_.add()->convolved : output.quantization};
    constants_.flip = sign_flip(inputs[0].type);
    constants_.input_zero_point = inputs[0].quantization.zero_point + constants_.flip;
    constants_.weight_zero_point = format_.weight_zero_point;
    constants_.rounding = Rounding(convolved, activation_);
    upload_tables(gpu, inputs[0], convolved);
  }

  /// Enqueues a kernel that takes an input, weights, `SINK_PARAMETERS` and then `more`.
  void launch(Launch& kernel, const Call<OpenCL>& call, const AnyDeviceTensor& weights,
              const auto&... more) const {
    const AnyDeviceTensor& residual = call.inputs[sink_.adds_residual() ? 1 : 0];
    sink_.launch(kernel, {call.inputs[0], weights, biases_, residual, call.outputs[0]}, constants_, more...);
  }

 private:
  struct Shared {
    std::shared_ptr<const DeviceWeights> weights = std::make_shared<const DeviceWeights>();
    std::vector<Index> biases;
  };

  template <class T>
  std::vector<T> table(const auto& value_of) const {
    std::vector<T> values(layout_.slots());
    for (Index output = 0; output < layout_.filter.outputs; ++output)
      values[layout_.slot(output)] = static_cast<T>(value_of(output));
    return values;
  }

  /// Kernels on bytes sum `a * w - w0 * a` over padded chunks, which lacks `a0 * (w0 - w)` of the true
  /// `(a - a0) * (w - w0)`. That term does not depend on the input, so it joins the bias.
  Index bias(Index output) const {
    const Index own = shared_->biases.empty() ? 0 : shared_->biases[output];
    if (format_.arithmetic != Arithmetic::bytes) return own;
    const Index zero_points = layout_.filter.taps() * layout_.inputs * format_.weight_zero_point;
    return own + constants_.input_zero_point * (zero_points - shared_->weights->sums[output]);
  }

  /// One buffer holds both tables, since each buffer adds to the cost of a launch.
  template <class Sum>
  AnyDeviceTensor upload_biases(const OpenCL& gpu, const std::vector<float>& scales) const {
    std::vector<Sum> tables = table<Sum>([&](Index channel) { return bias(channel); });
    tables.resize(scales.size() + scales.size() * sizeof(float) / sizeof(Sum));
    std::memcpy(tables.data() + scales.size(), scales.data(), scales.size() * sizeof(float));
    return upload_values(gpu, tables);
  }

  void upload_tables(const OpenCL& gpu, const TensorInfo& input, const TensorInfo& output) {
    const std::pair quantizations(input.quantization, output.quantization);
    if (tabled_ == quantizations) return;
    tabled_.reset();
    const std::vector<float> scales = table<float>(
        [&](Index channel) { return sum_multiplier(input, weight_quantization_, channel, output); });
    biases_ = is_8bit(input.type) ? upload_biases<std::int32_t>(gpu, scales)
                                  : upload_biases<std::int64_t>(gpu, scales);
    tabled_ = quantizations;
  }

  WeightLayout layout_;
  SumFormat format_;
  Clamp activation_;
  DeviceSink sink_;
  std::shared_ptr<const Shared> shared_;
  Quantization weight_quantization_;
  /// The quantisation of the input and the output for which the integer tables were made.
  std::optional<std::pair<Quantization, Quantization>> tabled_;
  AnyDeviceTensor biases_;
  SumConstants constants_;
};

inline bool is_aligned(const Call<OpenCL>& call) {
  const auto aligned = [](const AnyDeviceTensor& tensor) { return tensor.is_aligned(); };
  return std::all_of(call.inputs.begin(), call.inputs.end(), aligned) && aligned(call.outputs[0]);
}

}  // namespace weft::inline v1::detail
