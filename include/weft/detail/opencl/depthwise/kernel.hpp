#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>

#include "weft/detail/opencl/gemm/convolution.hpp"
#include "weft/detail/opencl/gemm/dense.hpp"
#include "weft/detail/opencl/generated/depthwise.hpp"
#include "weft/ops/depthwise_conv2d.hpp"

namespace weft::inline v1::detail {

/// The output pixels of one work-item, and the items of a group. With no rows: one pixel, under any window.
struct DepthwiseVariant {
  int rows = 0;
  int columns = 0;
  int group = 64;

  static int launches() { return 1; }
};

inline std::string to_string(const DepthwiseVariant& variant) {
  return text("depthwise ", variant.rows > 0 ? text(variant.rows, 'x', variant.columns) : "any", " by ",
              variant.group);
}

/// The kernel's `Geometry`.
struct DepthwiseGeometry {
  int items = 0;
  int inputs = 0;
  int outputs = 0;
  int whole = 0;
  Divisor quads{};
  Divisor multiplier{};
  ConvolutionAxis height{};
  ConvolutionAxis width{};
};

/// A channels-last depthwise convolution. It is a tunable kernel.
class DepthwiseConvolution {
 public:
  DepthwiseConvolution(const OpenCL& gpu, const DenseConvolution::Setup& setup, Weights weights)
      : filter_(gpu, layout(setup.filter), SumFormat::plain(setup.type, weights[0].type()), weights,
                setup.activation),
        launch_(gpu) {}

  const DeviceFilter& filter() const { return filter_; }
  DeviceSink& sink() { return filter_.sink(); }
  const Convolution& convolution() const { return conv_; }
  static bool takes_feeder(const Convolution& /*conv*/, const Merger& /*merger*/) { return false; }

  /// All of `plan` but the choice of a variant.
  void describe_problem(const Convolution& conv, Infos inputs, const TensorInfo& output) {
    conv_ = conv;
    filter_.plan(launch_.gpu(), inputs, output);
  }

  void plan(const Convolution& conv, Infos inputs, const TensorInfo& output) {
    describe_problem(conv, inputs, output);
    choose_variant(launch_.gpu(), *this, inputs, output);
  }

  void run(const Call<OpenCL>& call) {
    if (const bool aligned = is_aligned(call); aligned != aligned_) use(variant_, aligned);
    filter_.launch(launch_, call, filter_.weights(), geometry_);
  }

  static std::span<const DepthwiseVariant> variants() {
    static constexpr std::array<DepthwiseVariant, 11> all{{{},
                                                           {1, 1, 64},
                                                           {1, 1, 128},
                                                           {1, 1, 256},
                                                           {1, 2, 128},
                                                           {2, 2, 64},
                                                           {2, 2, 128},
                                                           {2, 2, 256},
                                                           {1, 4, 128},
                                                           {4, 1, 128},
                                                           {4, 2, 128}}};
    return all;
  }

  /// Loads, over all items. A device that they do not fill takes as long as if they did.
  double estimate(const DepthwiseVariant& variant) const {
    constexpr Index items_to_fill_a_unit = 512;
    constexpr double cost_of_loops = 2;
    constexpr int most_pixels = 4;
    if (variant.rows > 0 && !is_regular()) return unsuitable;
    const OpenCLDevice& device = launch_.gpu().device();
    const auto busy = static_cast<double>(
        std::max(items(variant), device.is_gpu ? device.compute_units * items_to_fill_a_unit : 1));
    const auto taps = static_cast<double>(conv_.filter.taps());
    if (variant.rows == 0) return busy * 2 * taps * cost_of_loops;
    const auto reach = [&](int outputs) {
      return static_cast<double>((outputs - 1) * conv_.window[1].stride + conv_.window[1].kernel);
    };
    const bool usual = variant.rows == variant.columns && variant.rows * variant.columns <= most_pixels &&
                       variant.group == 128;
    return busy * (reach(variant.rows) * reach(variant.columns) + taps) * (usual ? 1 : cost_of_loops);
  }

  std::string problem() const { return text("depthwise ", filter_.format(), ' ', describe(conv_)); }
  std::string variant_name() const { return to_string(variant_); }

  void use(const DepthwiseVariant& variant, bool aligned = true) {
    variant_ = variant;
    const bool whole = aligned && conv_.output.channels % 4 == 0 && filter_.sink().form().has_whole_quads;
    const bool unrolled = whole && variant.rows > 0;
    const int rows = unrolled ? variant.rows : 1;
    const int columns = unrolled ? variant.columns : 1;
    geometry_ = {.items = static_cast<int>(items({rows, columns})),
                 .inputs = static_cast<int>(conv_.input.channels),
                 .outputs = static_cast<int>(conv_.output.channels),
                 .whole = whole,
                 .quads = Divisor(divide_up<Index>(conv_.output.channels, 4)),
                 .multiplier = Divisor(conv_.filter.group_outputs()),
                 .height = ConvolutionAxis(conv_, 1, rows),
                 .width = ConvolutionAxis(conv_, 2, columns)};
    Defines defines = filter_.sink().form().added_to(filter_.format().defines());
    defines.add({"ROWS", rows}).add({"COLUMNS", columns});
    defines.add({"KERNEL", unrolled ? conv_.window[1].kernel : 0})
        .add({"STRIDE", unrolled ? conv_.window[1].stride : 0});
    aligned_.reset();
    launch_.select(generated::depthwise, "depthwise", defines);
    launch_.cover({geometry_.items}, {variant.group});
    aligned_ = aligned;
  }

 private:
  /// [tap][channel] is the packing of one group with a single input.
  static WeightLayout layout(Filter filter) {
    filter.groups = 1;
    return {filter, 1};
  }

  /// Whether the window is one of the few squares that are worth a program of their own.
  bool is_regular() const {
    const WindowAxis& y = conv_.window[1];
    const WindowAxis& x = conv_.window[2];
    return y.kernel == x.kernel && (y.kernel == 3 || y.kernel == 5) && y.stride == x.stride &&
           y.stride <= 2 && y.dilation == 1 && x.dilation == 1 && conv_.filter.group_outputs() == 1 &&
           conv_.output.channels % 4 == 0;
  }

  Index items(const DepthwiseVariant& variant) const {
    const Volume& output = conv_.output;
    return output.batch * divide_up<Index>(output.height(), std::max(variant.rows, 1)) *
           divide_up<Index>(output.width(), std::max(variant.columns, 1)) *
           divide_up<Index>(output.channels, 4);
  }

  DeviceFilter filter_;
  Convolution conv_;
  DepthwiseVariant variant_;
  DepthwiseGeometry geometry_;
  /// Whether the selected program is for aligned tensors.
  std::optional<bool> aligned_;
  Launch launch_;
};

template <class T>
struct Implementation<DepthwiseConv2dParams, T, OpenCL> {
  using Kernel = DeviceChannelsLast<DeviceConvolution<DepthwiseConvolution>>;
};

}  // namespace weft::inline v1::detail
