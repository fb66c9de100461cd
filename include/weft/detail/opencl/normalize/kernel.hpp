#pragma once

// Softmax and the normalisations. The plain structs have the layout of those in kernels_cl/normalize.cl.j2.

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "weft/detail/opencl/generated/normalize.hpp"
#include "weft/detail/opencl/reduce/tree.hpp"
#include "weft/detail/operator/real_coding.hpp"
#include "weft/ops/instance_normalization.hpp"
#include "weft/ops/l2_normalization.hpp"
#include "weft/ops/layer_normalization.hpp"
#include "weft/ops/log_softmax.hpp"
#include "weft/ops/normalization.hpp"
#include "weft/ops/rms_normalization.hpp"
#include "weft/ops/softmax.hpp"

namespace weft::inline v1::detail {

enum class NormKind : std::int32_t { softmax, log_softmax, l2, rms, instance, layer };

constexpr NormKind norm_kind(const SoftmaxParams& /*params*/) { return NormKind::softmax; }
constexpr NormKind norm_kind(const LogSoftmaxParams& /*params*/) { return NormKind::log_softmax; }
constexpr NormKind norm_kind(const L2NormalizationParams& /*params*/) { return NormKind::l2; }
constexpr NormKind norm_kind(const InstanceNormalizationParams& /*params*/) { return NormKind::instance; }
constexpr NormKind norm_kind(const LayerNormalizationParams& /*params*/) { return NormKind::layer; }
constexpr NormKind norm_kind(const RmsNormalizationParams& /*params*/) { return NormKind::rms; }

template <class Params>
class DeviceNormalizer {
 public:
  DeviceNormalizer(const OpenCL& gpu, const Params& params, [[maybe_unused]] Weights weights)
      : params_(params), tree_(gpu, generated::normalize, "normalize") {
    plan_.kind = norm_kind(params);
    if constexpr (requires { params.epsilon; }) {
      plan_.epsilon = params.epsilon;
    } else {
      plan_.beta = params.beta;
    }
    if constexpr (Definition<Params>::weight_count > 0) upload_coefficients(gpu, weights);
  }

  void plan(Infos inputs, Infos outputs) {
    const Lines lines = Definition<Params>::lines(params_, outputs[0].shape);
    plan_.repeats = inputs[0].shape != outputs[0].shape;
    plan_.coding = RealCoding::of(inputs[0], outputs[0]);
    plan_.lines = DeviceLines(lines);
    tree_.plan(inputs[0].type, TreeShape::of(lines, true));
  }

  void run(const Call<OpenCL>& call) { tree_.run(call, plan_, coefficients_); }

 private:
  struct Plan {
    RealCoding coding;
    DeviceLines lines;
    Divisor channels;
    NormKind kind{};
    float beta = 1;
    float epsilon = 0;
    std::int32_t repeats = 0;
  };

  void upload_coefficients(const OpenCL& gpu, Weights weights) {
    const auto [gamma, beta, epsilon] = Definition<Params>::standardization(params_, weights);
    if (gamma.empty() || beta.empty()) return;
    const std::size_t channels = std::max(gamma.size(), beta.size());
    std::vector<float> pairs;
    for (std::size_t channel = 0; channel < channels; ++channel)
      pairs.insert(pairs.end(), {gamma[channel % gamma.size()], beta[channel % beta.size()]});
    plan_.channels = Divisor(static_cast<Index>(channels));
    coefficients_ = upload_values(gpu, pairs);
  }

  Params params_;
  ReductionTree tree_;
  Plan plan_;
  AnyDeviceTensor coefficients_;
};

class DeviceLocalResponse {
 public:
  DeviceLocalResponse(const OpenCL& gpu, NormalizationParams params, Weights /*weights*/)
      : params_(std::move(params)), subtract_(gpu), divide_(gpu) {}

  void plan(Infos inputs, Infos outputs) {
    const Shape& shape = inputs[0].shape;
    plan_ = {.coding = RealCoding::of(inputs[0], outputs[0]),
             .axes = {},
             .before = (params_.size - 1) / 2,
             .after = params_.size / 2,
             .size = device_int(shape.size()),
             .bias = params_.bias,
             .alpha = params_.alpha,
             .beta = params_.beta};
    for (std::size_t index = 0; const int axis : params_.axes) {
      const Lines lines = Lines::along(shape, axis);
      plan_.axes[index++] = {Divisor(lines.length), Divisor(lines.inner)};
    }
    divide_.select(generated::normalize, "local_response", {{"T", inputs[0].type}});
    divide_.cover({shape.size()});
    if (params_.kind != NormalizationKind::contrast) return;
    differences_.reserve(divide_.gpu(), {DataType::float32, shape});
    subtract_.select(generated::normalize, "subtract_local_mean", {{"T", inputs[0].type}});
    subtract_.cover({shape.size()});
  }

  void run(const Call<OpenCL>& call) {
    if (params_.kind == NormalizationKind::contrast) subtract_(call.inputs[0], differences_.tensor(), plan_);
    divide_(call.inputs[0], differences_.tensor(), call.outputs[0], plan_);
  }

 private:
  struct Axis {
    Divisor length;
    Divisor inner;
  };

  struct Plan {
    RealCoding coding;
    std::array<Axis, 2> axes;
    std::int32_t before;
    std::int32_t after;
    std::int32_t size;
    float bias;
    float alpha;
    float beta;
  };

  NormalizationParams params_;
  Launch subtract_;
  Launch divide_;
  DeviceScratch differences_;
  Plan plan_{};
};

template <OneOf<TypeList<SoftmaxParams, LogSoftmaxParams, L2NormalizationParams, InstanceNormalizationParams,
                         LayerNormalizationParams, RmsNormalizationParams>>
              Params,
          class T>
struct Implementation<Params, T, OpenCL> {
  using Kernel = DeviceNormalizer<Params>;
};

template <class T>
struct Implementation<NormalizationParams, T, OpenCL> {
  using Kernel = DeviceLocalResponse;
};

}  // namespace weft::inline v1::detail
