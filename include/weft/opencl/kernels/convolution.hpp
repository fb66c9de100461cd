#pragma once

// Conv2d, Conv3d, TransposeConv2d, FullyConnected and DepthwiseConv2d, and the graph's Conv2d with a
// residual.

#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "weft/opencl/channels_last.hpp"
#include "weft/opencl/convolution/dense.hpp"
#include "weft/opencl/convolution/depthwise.hpp"
#include "weft/ops/conv2d.hpp"
#include "weft/ops/conv3d.hpp"
#include "weft/ops/depthwise_conv2d.hpp"
#include "weft/ops/fully_connected.hpp"
#include "weft/ops/transpose_conv2d.hpp"

namespace weft::inline v1::detail {

/// Turns an operator's parameters and shapes into a `Convolution` for one of the two channels-last kernels.
template <class Params>
class DeviceConvolution {
 public:
  DeviceConvolution(const OpenCL& gpu, const Params& params, Weights weights, DataType type,
                    const std::optional<ResidualAdd>& add = {})
      : params_(params),
        filter_(Definition<Params>::filter(params, weights[0].shape())),
        kernel_(gpu, {filter_, type, std::same_as<Params, TransposeConv2dParams>, params.activation, add},
                weights) {}

  DeviceConvolution(const OpenCL& gpu, const ResidualConv2dParams& params, Weights weights, DataType type)
      : DeviceConvolution(gpu, params.conv, weights, type, params.add) {}

  void plan(Infos inputs, Infos outputs) {
    kernel_.plan(Definition<Params>::resolve(params_, filter_, inputs[0]), inputs, outputs[0]);
  }
  void run(const Call<OpenCL>& call) { kernel_.run(call); }
  std::string_view variant() const { return variant_ = kernel_.variant_name(); }

 private:
  Params params_;
  Filter filter_;
  std::conditional_t<std::same_as<Params, DepthwiseConv2dParams>, DepthwiseConvolution, DenseConvolution>
      kernel_;
  /// Written on demand, so that planning need not allocate.
  mutable std::string variant_;
};

template <ConvolutionParams Params, class T>
struct Implementation<Params, T, OpenCL> {
  using Kernel = DeviceChannelsLast<DeviceConvolution<Params>>;
};

template <class T>
struct Implementation<FullyConnectedParams, T, OpenCL> {
  using Kernel = DeviceConvolution<FullyConnectedParams>;
};

template <class T>
struct Implementation<ResidualConv2dParams, T, OpenCL> {
  using Kernel = DeviceConvolution<Conv2dParams>;
};

}  // namespace weft::inline v1::detail
