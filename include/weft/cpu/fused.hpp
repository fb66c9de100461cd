#pragma once

// The operators that a graph makes by fusing layers.

#include "weft/cpu/kernels/bottleneck.hpp"
#include "weft/cpu/kernels/winograd.hpp"

namespace weft::inline v1::detail {

template <class T>
class ResidualConvolutionKernel {
 public:
  ResidualConvolutionKernel(const Cpu& cpu, const ResidualConv2dParams& params, Weights weights)
      : convolution_(cpu, params.conv, weights), add_(params.add), adder_(ResidualAdder::of<T>(cpu.isa())) {}

  void plan(Infos inputs, Infos outputs) {
    const TensorInfo convolved{outputs[0].type, outputs[0].shape, add_.convolved};
    convolution_.plan(inputs, {&convolved, 1}, true);
    adder_.plan(add_.convolved, inputs[1], outputs[0], add_.activation);
  }

  void run(const Call<Cpu>& call) const {
    const auto add = [&](IndexRange elements) {
      adder_(data_as(call.outputs[0]), data_as(call.inputs[1]), elements);
    };
    const GemmPass::BandDone done(add);
    convolution_.run(call, &done);
  }

  std::size_t scratch_bytes() const { return convolution_.scratch_bytes(); }
  std::string_view variant() const { return convolution_.variant(); }

 private:
  Conv2dKernel<T> convolution_;
  ResidualAdd add_;
  ResidualAdder adder_;
};

template <class T>
struct Implementation<ResidualConv2dParams, T, Cpu> {
  using Kernel = ResidualConvolutionKernel<T>;
};

template <class T>
struct Implementation<BottleneckParams, T, Cpu> {
  struct Kernel : Bottleneck {
    Kernel(const Cpu& cpu, const BottleneckParams& params, Weights weights)
        : Bottleneck(
              cpu, params, weights,
              {gemm_kernels<T>(cpu.isa(), weights[0].type()), gemm_kernels<T>(cpu.isa(), weights[4].type()),
               DepthwiseRowMaker::make<T>(cpu, params.depthwise, weights.subspan(2, 2)),
               ResidualAdder::of<T>(cpu.isa())}) {}
  };
};

}  // namespace weft::inline v1::detail
