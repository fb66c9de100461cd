#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "weft/detail/opencl/depthwise/separable.hpp"
#include "weft/detail/opencl/gemm/convolution.hpp"
#include "weft/detail/opencl/runtime/shared_scratch.hpp"

namespace weft::inline v1::detail {

/// The graph's fused MobileNet block: one launch to expand, and one or two for the rest.
class DeviceBottleneck {
 public:
  DeviceBottleneck(const OpenCL& gpu, const BottleneckParams& params, Weights weights, DataType type)
      : gpu_(gpu),
        params_(params),
        depthwise_(Op::Depthwise::filter(params.depthwise, weights[2].shape())),
        project_(Op::Conv::filter(params.project, weights[4].shape())),
        rest_(gpu,
              {gpu,
               {.filter = depthwise_, .type = type, .activation = params.depthwise.activation},
               weights.subspan(2, 2)},
              {gpu,
               {.filter = project_, .type = type, .activation = params.project.activation, .add = params.add},
               weights.last(2)}) {
    if (params.expand) expand_.emplace(gpu, *params.expand, weights.first(2), type);
    for (std::size_t index = 0; index < weights.size(); ++index) weights_[index] = weights[index].info();
  }

  void plan(Infos inputs, Infos outputs) {
    const BottleneckTensors tensors = Op::tensors(params_, {inputs, weights_});
    expands_ = expand_ && tensors.expanded.shape.size() > 0;
    if (expands_) expand_->plan(inputs.first(1), {&tensors.expanded, 1});
    const std::array operands{tensors.expanded, inputs.size() > 1 ? inputs[1] : tensors.filtered,
                              tensors.filtered};
    rest_.plan(Op::Depthwise::resolve(params_.depthwise, depthwise_, tensors.expanded),
               Op::Conv::resolve(params_.project, project_, tensors.filtered),
               Infos(operands).first(inputs.size() + 1), outputs[0]);
    scratch_.reserve(gpu_, expands_ ? tensors.expanded : TensorInfo{}, tensors.filtered);
  }

  void run(const Call<OpenCL>& call) {
    scratch_.use(gpu_, [&](const SharedScratch::Tensors& between) {
      if (expands_) expand_->run({call.inputs.first(1), std::span(between).first(1)});
      const std::array operands{expands_ ? between[0] : call.inputs[0],
                                call.inputs.size() > 1 ? call.inputs[1] : between[1], between[1]};
      rest_.run({std::span(operands).first(call.inputs.size() + 1), call.outputs});
    });
  }

  std::string_view variant() const { return variant_ = rest_.variant_name(); }

 private:
  using Op = Definition<BottleneckParams>;

  OpenCL gpu_;
  BottleneckParams params_;
  std::array<TensorInfo, Op::weight_count> weights_;
  Filter depthwise_;
  Filter project_;
  std::optional<DeviceConvolution<DenseConvolution>> expand_;
  SeparableConvolution rest_;
  SharedScratch scratch_;
  bool expands_ = false;
  mutable std::string variant_;
};

template <class T>
struct Implementation<BottleneckParams, T, OpenCL> {
  using Kernel = DeviceBottleneck;
};

}  // namespace weft::inline v1::detail
