#pragma once

// Conv2d, Conv3d, TransposeConv2d and FullyConnected, and the graph's Conv2d with a
// residual.

#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "weft/detail/opencl/copy/channels_last.hpp"
#include "weft/detail/opencl/gemm/block_product.hpp"
#include "weft/detail/opencl/gemm/dense.hpp"
#include "weft/ops/conv2d.hpp"
#include "weft/ops/conv3d.hpp"
#include "weft/ops/fully_connected.hpp"
#include "weft/ops/transpose_conv2d.hpp"

namespace weft::inline v1::detail {

/// Turns an operator's parameters and shapes into a `Convolution` for one of the two channels-last kernels.
template <class Kernel>
class DeviceConvolution {
 public:
  template <ConvolutionParams Params>
  DeviceConvolution(const OpenCL& gpu, const Params& params, Weights weights, DataType type,
                    const std::optional<ResidualAdd>& add = {})
      : form_(Definition<Params>::form(params, weights[0].shape())),
        kernel_(gpu,
                {form_.filter, type, form_.kind == ConvolutionForm::Kind::transposed, form_.activation, add},
                weights) {}

  DeviceConvolution(const OpenCL& gpu, const ResidualConv2dParams& params, Weights weights, DataType type)
      : DeviceConvolution(gpu, params.conv, weights, type, params.add) {}

  void plan(Infos inputs, Infos outputs) {
    kernel_.plan(form_.between(inputs[0].shape, outputs[0].shape), inputs, outputs[0]);
  }

  void run(const Call<OpenCL>& call) {
    kernel_.sink().serve(call, [&](const Call<OpenCL>& own) { kernel_.run(own); });
  }

  bool can_merge(const Merger& merger) const {
    if (!DeviceSink::takes(merger)) return false;
    return !merger.feeds_first_input() ||
           kernel_.takes_feeder(form_.between(merger.inputs[0].shape, merger.output.shape), merger);
  }

  void merge(const Merger* merger) { kernel_.sink().merge(merger); }
  static bool takes_output_pitch() { return true; }
  void set_output_pitch(Index pitch) { kernel_.sink().set_output_pitch(pitch); }

  std::string_view variant() const { return variant_ = kernel_.variant_name(); }

 private:
  ConvolutionForm form_;
  Kernel kernel_;
  /// Written on demand, so that planning need not allocate.
  mutable std::string variant_;
};

template <ConvolutionParams Params, class T>
struct Implementation<Params, T, OpenCL> {
  using Kernel = DeviceChannelsLast<DeviceConvolution<DenseConvolution>>;
};

template <class T>
struct Implementation<FullyConnectedParams, T, OpenCL> {
  using OnBlocks = ByDeviceBlockProduct;
  using Kernel = DeviceConvolution<DenseConvolution>;
};

template <class T>
struct Implementation<ResidualConv2dParams, T, OpenCL> {
  using Kernel = DeviceConvolution<DenseConvolution>;
};

}  // namespace weft::inline v1::detail
