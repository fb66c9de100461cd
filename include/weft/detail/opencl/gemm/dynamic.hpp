#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "weft/detail/opencl/gemm/convolution.hpp"
#include "weft/detail/opencl/generated/dynamic.hpp"
#include "weft/ops/dynamic_conv2d.hpp"

namespace weft::inline v1::detail {

/// Finds the range of each stretch of a tensor. That of a long one is the range of the bounds of its pieces.
class DeviceRanges {
 public:
  explicit DeviceRanges(const OpenCL& gpu) : of_pieces_(gpu), of_stretches_(gpu) {}

  void plan(const ScaledStretches& stretches) {
    constexpr Index piece = 8 << 10;
    pieces_ = divide_up(stretches.length, piece);
    if (pieces_ > 1) of_pieces_.plan(stretches.count, stretches.length, piece);
    const Index length = pieces_ > 1 ? 2 * pieces_ : stretches.length;
    of_stretches_.plan(stretches.count, length, std::max<Index>(length, 1));
  }

  /// Returns a low and a high bound for each stretch.
  const AnyDeviceTensor& run(const InputOf<OpenCL>& input) {
    return pieces_ > 1 ? of_stretches_.run(of_pieces_.run(input)) : of_stretches_.run(input);
  }

 private:
  class Search {
   public:
    explicit Search(const OpenCL& gpu) : launch_(gpu), group_(group_size(gpu, 128, 2 * sizeof(float))) {}

    void plan(Index stretches, Index length, Index piece) {
      const Index pieces = std::max<Index>(divide_up(length, piece), 1);
      length_ = device_int(length);
      piece_ = device_int(piece);
      pieces_ = Divisor(pieces);
      bounds_.reserve(launch_.gpu(), {DataType::float32, {stretches, pieces, 2}});
      launch_.select(generated::dynamic, "find_ranges");
      launch_.cover_groups({stretches * pieces}, {group_});
    }

    const AnyDeviceTensor& run(const InputOf<OpenCL>& input) {
      launch_(input, bounds_.tensor(), length_, pieces_, piece_, LocalMemory{2 * sizeof(float) * group_});
      return bounds_.tensor();
    }

   private:
    Launch launch_;
    int group_;
    DeviceScratch bounds_;
    std::int32_t length_ = 0;
    std::int32_t piece_ = 0;
    Divisor pieces_;
  };

  Search of_pieces_;
  Search of_stretches_;
  Index pieces_ = 0;
};

/// Quantises the input to padded bytes, has the integer GEMM write exact sums into the output, and rescales
/// those there. The plain structs have the layout of those in kernels_cl/dynamic.cl.j2.
class DeviceDynamicProduct {
 public:
  template <class Params>
  DeviceDynamicProduct(const OpenCL& gpu, const Params& params, Weights weights)
      : form_(Definition<Params>::form(params, weights[0].shape())),
        whole_tensor_(params.whole_tensor),
        columns_(upload_values(gpu, column_table(form_.filter, weights))),
        ranges_(gpu),
        quantize_(gpu),
        product_(gpu, {form_.filter, DataType::int8}, std::array{weights[0], AnyConstView()}),
        rescale_(gpu) {}

  void plan(Infos inputs, Infos outputs) {
    const ScaledStretches stretches(form_, inputs[0].shape, whole_tensor_);
    const Convolution conv = form_.between(inputs[0].shape, outputs[0].shape);
    Convolution padded = conv;
    for (std::size_t axis = 1; axis < conv.window.size(); ++axis) {
      padded.input.extents[axis] = conv.window[axis].reach(conv.output.extents[axis]);
      padded.window[axis].before = padded.window[axis].after = 0;
    }
    const TensorInfo bytes{DataType::int8, within_limits(padded.input.shape(4, Layout::nhwc))};
    ranges_.plan(stretches);
    bytes_.reserve(quantize_.gpu(), bytes);
    padding_ = {.items = device_int(bytes.shape.size()),
                .height = device_int(conv.input.height()),
                .width = device_int(conv.input.width()),
                .top = device_int(conv.window[1].before),
                .left = device_int(conv.window[2].before),
                .channels = Divisor(conv.input.channels),
                .padded_width = Divisor(padded.input.width()),
                .padded_height = Divisor(padded.input.height()),
                .stretch_length = Divisor(bytes.shape.size() / stretches.count)};
    quantize_.select(generated::dynamic, "quantize");
    quantize_.cover({padding_.items});

    const TensorInfo sums{DataType::int32, outputs[0].shape};
    product_.plan(padded, {&bytes, 1}, sums);
    rescaling_ = {.items = device_int(sums.shape.size()),
                  .outputs = Divisor(form_.filter.outputs),
                  .stretch_length = Divisor(sums.shape.size() / stretches.count),
                  .activation = form_.activation};
    rescale_.select(generated::dynamic, "rescale");
    rescale_.cover({rescaling_.items});
  }

  void run(const Call<OpenCL>& call) {
    const AnyDeviceTensor& ranges = ranges_.run(call.inputs[0]);
    quantize_(call.inputs[0], ranges, bytes_.tensor(), padding_);
    const InputOf<OpenCL> bytes = bytes_.tensor();
    product_.run({{&bytes, 1}, call.outputs});
    rescale_(ranges, columns_, call.outputs[0], rescaling_);
  }

  std::string_view variant() const { return variant_ = product_.variant_name(); }

 private:
  struct Padding {
    std::int32_t items, height, width, top, left;
    Divisor channels, padded_width, padded_height, stretch_length;
  };

  struct Rescaling {
    std::int32_t items;
    Divisor outputs, stretch_length;
    Clamp activation;
  };

  /// For each output: the sum of its weights, and the bits of their scale and of its bias.
  static std::vector<std::int32_t> column_table(const Filter& filter, Weights weights) {
    const std::vector<std::int16_t> steps = centered_values<std::int16_t>(weights[0]);
    const auto biases =
        weights[1].info().present() ? real_values(weights[1]) : std::vector<float>(filter.outputs);
    std::vector<std::int32_t> table;
    for (Index output = 0; output < filter.outputs; ++output) {
      Index sum = 0;
      for (Index tap = 0; tap < filter.taps(); ++tap) {
        for (Index input = 0; input < filter.inputs; ++input) sum += steps[filter.offset(output, tap, input)];
      }
      table.insert(table.end(), {static_cast<std::int32_t>(sum),
                                 std::bit_cast<std::int32_t>(weights[0].quantization().scale_at(output)),
                                 std::bit_cast<std::int32_t>(biases[output])});
    }
    return table;
  }

  ConvolutionForm form_;
  bool whole_tensor_;
  AnyDeviceTensor columns_;
  DeviceRanges ranges_;
  Launch quantize_;
  DenseConvolution product_;
  Launch rescale_;
  DeviceScratch bytes_;
  Padding padding_{};
  Rescaling rescaling_{};
  /// Written on demand, so that planning need not allocate.
  mutable std::string variant_;
};

template <class T>
struct Implementation<DynamicConv2dParams, T, OpenCL> {
  using Kernel = DeviceDynamicProduct;
};

template <class T>
struct Implementation<DynamicFullyConnectedParams, T, OpenCL> {
  using OnBlocks = ByDeviceBlockProduct;
  using Kernel = DeviceDynamicProduct;
};

}  // namespace weft::inline v1::detail
