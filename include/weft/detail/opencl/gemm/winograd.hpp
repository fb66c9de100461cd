#pragma once

#include <memory>
#include <mutex>

#include "weft/detail/opencl/gemm/product.hpp"
#include "weft/detail/opencl/generated/winograd.hpp"
#include "weft/detail/opencl/runtime/shared_scratch.hpp"

namespace weft::inline v1::detail {

/// The kernels' `Geometry`.
struct WinogradGeometry {
  int items = 0;
  int whole = 0;
  Divisor quads{};
  ConvolutionAxis height{};
  ConvolutionAxis width{};
};

/// A 3x3 convolution as two transforms around 16 matrix products: see kernels_cl/winograd.cl.j2.
class DeviceWinograd {
 public:
  static constexpr Index planes = 16;

  explicit DeviceWinograd(const OpenCL& gpu)
      : products_(gpu, DataType::float32), inputs_(gpu), outputs_(gpu) {}

  static bool suits(const Filter& filter, const SumFormat& format) {
    return format.arithmetic == Arithmetic::real && filter.kernel == Volume::Position{1, 3, 3} &&
           filter.groups == 1 && filter.inputs % 4 == 0 && filter.outputs % 4 == 0;
  }

  /// For a filter that `suits`.
  static bool suits(const Convolution& conv, const OpenCLDevice& device) {
    const auto dense = [](const WindowAxis& axis) { return axis.stride == 1 && axis.dilation == 1; };
    const Index widest = std::max(conv.filter.inputs, conv.filter.outputs);
    // The transformed inputs and their products lie in one buffer.
    const auto room = static_cast<Index>(device.max_buffer_bytes / (2 * sizeof(float)));
    return !conv.transposed && conv.window[0] == WindowAxis{} && conv.input.depth() == 1 &&
           dense(conv.window[1]) && dense(conv.window[2]) &&
           planes * widest * std::max(tiles(conv), widest) <= std::min(most_elements, room);
  }

  static Index tiles(const Convolution& conv) {
    return conv.output.batch * divide_up<Index>(conv.output.height(), 2) *
           divide_up<Index>(conv.output.width(), 2);
  }

  void use(const Convolution& conv, const DeviceFilter& filter, const GemmVariant& variant) {
    const OpenCL& gpu = inputs_.gpu();
    const Index depth = conv.filter.inputs;
    const Index columns = conv.filter.outputs;
    const TensorInfo transformed{DataType::float32, {planes, tiles(conv), depth}};
    const TensorInfo multiplied{DataType::float32, {planes, tiles(conv), columns}};
    scratch_.reserve(gpu, transformed, multiplied);
    if (!weights_) weights_ = shared_weights(filter);
    const GemmArguments::PlaneAxis each{Divisor(planes), static_cast<int>(tiles(conv) * depth),
                                        static_cast<int>(depth * columns)};
    products_.plan(products_.layout(depth, columns), tiles(conv), {each},
                   std::array{transformed, weights_->info()}, multiplied);
    products_.use(variant);
    const auto prepare = [&](Launch& launch, std::string_view kernel, Index channels) {
      const Index items = tiles(conv) * channels / 4;
      launch.select(generated::winograd, kernel, filter.sink().form().added_to(filter.format().defines()));
      launch.cover({items});
      return WinogradGeometry{static_cast<int>(items), 0, Divisor(channels / 4), {conv, 1, 2}, {conv, 2, 2}};
    };
    input_geometry_ = prepare(inputs_, "winograd_inputs", depth);
    output_geometry_ = prepare(outputs_, "winograd_outputs", columns);
  }

  void run(const DeviceFilter& filter, const Call<OpenCL>& call) {
    input_geometry_.whole = is_aligned(call) ? 1 : 0;
    output_geometry_.whole = filter.sink().form().has_whole_quads ? input_geometry_.whole : 0;
    scratch_.use(inputs_.gpu(), [&](const SharedScratch::Tensors& between) {
      inputs_(call.inputs[0], between[0], input_geometry_);
      products_.run(between[0], *weights_, between[1]);
      filter.launch(outputs_, call, between[1], output_geometry_);
    });
  }

  /// Lets go of the transformed weights.
  void release() { weights_.reset(); }

 private:
  /// Of one intermediate tensor, which bounds the memory that this method may take.
  static constexpr Index most_elements = Index{1} << 25;

  /// The transformed weights exist only while some copy uses them.
  struct Shared {
    std::mutex mutex;
    std::weak_ptr<const AnyDeviceTensor> weights;
  };

  std::shared_ptr<const AnyDeviceTensor> shared_weights(const DeviceFilter& filter) {
    const std::scoped_lock lock(shared_->mutex);
    if (auto existing = shared_->weights.lock()) return existing;
    const Index plane = filter.layout().inputs * filter.layout().pitch();
    Launch transform(inputs_.gpu());
    auto weights = std::make_shared<const AnyDeviceTensor>(transform.gpu().allocate<float>({planes, plane}));
    transform.select(generated::winograd, "winograd_weights", filter.format().defines());
    transform.cover({plane / 4});
    transform(filter.weights(), *weights, static_cast<int>(plane / 4));
    shared_->weights = weights;
    return weights;
  }

  std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
  std::shared_ptr<const AnyDeviceTensor> weights_;
  SharedScratch scratch_;
  MatrixProducts products_;
  Launch inputs_;
  Launch outputs_;
  WinogradGeometry input_geometry_;
  WinogradGeometry output_geometry_;
};

}  // namespace weft::inline v1::detail
