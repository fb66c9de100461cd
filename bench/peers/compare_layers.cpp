// Times float layers of MobileNetV2 and ResNet-50 on weft, oneDNN and Eigen, interleaved, on one thread.
// All work on NHWC with weights packed beforehand, except Eigen, which packs as it multiplies and is given
// the patches of a 3x3 convolution ready-made. Run it with OMP_NUM_THREADS=1.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <functional>
#include <vector>

#include <oneapi/dnnl/dnnl.hpp>

#include "peers/eigen_product.hpp"
#include "peers/interleave.hpp"
#include "weft/cpu/conv2d.hpp"

namespace {

struct ConvLayer {
  const char* network;
  int side;
  int inputs;
  int outputs;
  int kernel = 1;
  int stride = 1;

  int output_side() const { return side / stride; }
  int depth() const { return kernel * kernel * inputs; }
};

constexpr ConvLayer layers[] = {
    {"MobileNetV2", 224, 3, 32, 3, 2}, {"MobileNetV2", 112, 16, 96},   {"MobileNetV2", 56, 144, 24},
    {"MobileNetV2", 28, 32, 192},      {"MobileNetV2", 14, 384, 64},   {"MobileNetV2", 14, 96, 576},
    {"MobileNetV2", 7, 960, 160},      {"MobileNetV2", 7, 320, 1280},  {"ResNet-50", 224, 3, 64, 7, 2},
    {"ResNet-50", 56, 64, 64, 3},      {"ResNet-50", 56, 64, 256},     {"ResNet-50", 28, 128, 128, 3},
    {"ResNet-50", 28, 512, 128},       {"ResNet-50", 14, 256, 256, 3}, {"ResNet-50", 14, 256, 1024},
    {"ResNet-50", 7, 512, 512, 3},     {"ResNet-50", 7, 2048, 512},    {"GEMM", 32, 1024, 1024}};

weft::Tensor<float> varied(const weft::Shape& shape) {
  weft::Tensor<float> tensor(shape);
  for (int index = 0; float& value : tensor) value = static_cast<float>(index++ % 251 * 37 % 251) / 125 - 1;
  return tensor;
}

std::function<void()> onednn_convolution(const ConvLayer& layer, float* input, float* weights,
                                         float* output) {
  using dnnl::memory;
  using Tag = memory::format_tag;
  const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  dnnl::stream stream(engine);
  const auto floats = [](const memory::dims& dims, Tag tag) {
    return memory::desc(dims, memory::data_type::f32, tag);
  };
  const memory::dims filter{layer.outputs, layer.inputs, layer.kernel, layer.kernel};
  const memory source(floats({1, layer.inputs, layer.side, layer.side}, Tag::nhwc), engine, input);
  const memory target(floats({1, layer.outputs, layer.output_side(), layer.output_side()}, Tag::nhwc), engine,
                      output);
  const auto describe = [&](const auto&... arguments) {
#if DNNL_VERSION_MAJOR >= 3
    return dnnl::convolution_forward::primitive_desc(engine, arguments...);
#else
    return dnnl::convolution_forward::primitive_desc(dnnl::convolution_forward::desc(arguments...), engine);
#endif
  };
  const memory::dims pads{layer.kernel / 2, layer.kernel / 2};
  const auto plan = describe(dnnl::prop_kind::forward_inference, dnnl::algorithm::convolution_auto,
                             source.get_desc(), floats(filter, Tag::any), target.get_desc(),
                             memory::dims{layer.stride, layer.stride}, pads, pads);
  memory given(floats(filter, Tag::ohwi), engine, weights);
  memory packed(plan.weights_desc(), engine);
  dnnl::reorder(given, packed).execute(stream, given, packed);
  return [engine, stream, source, packed, target, convolution = dnnl::convolution_forward(plan)]() mutable {
    convolution.execute(stream, {{DNNL_ARG_SRC, source}, {DNNL_ARG_WEIGHTS, packed}, {DNNL_ARG_DST, target}});
    stream.wait();
  };
}

void compare(const weft::Cpu& cpu, const ConvLayer& layer) {
  const int pad = layer.kernel / 2;
  const int pixels = layer.output_side() * layer.output_side();
  auto input = varied({1, layer.side, layer.side, layer.inputs});
  auto weights = varied({layer.outputs, layer.kernel, layer.kernel, layer.inputs});
  const auto patches = varied({pixels, layer.depth()});
  weft::Conv2d<float> conv(cpu, {.strides = {layer.stride, layer.stride}, .pads = {{pad, pad}, {pad, pad}}},
                           weights);
  weft::Tensor<float> ours(conv.output_shape(input.shape()));
  weft::Tensor<float> theirs = ours;
  weft::Tensor<float> product = ours;
  const std::vector<double> seconds = weft::bench::interleave(
      {[&] { conv(input, ours); }, onednn_convolution(layer, input.data(), weights.data(), theirs.data()),
       [&] {
         weft::bench::eigen_product({pixels, layer.outputs, layer.depth()}, patches.data(), weights.data(),
                                    product.data());
       }});
  const auto close = [](float a, float b) { return std::abs(a - b) <= 1e-3F * (1 + std::abs(b)); };
  weft::detail::require(std::equal(ours.begin(), ours.end(), theirs.begin(), close),
                        "weft and oneDNN disagree");
  std::printf("| %s %dx%d, %d to %d channels, %dx%d | %.1f | %.2f | %.2f |\n", layer.network, layer.side,
              layer.side, layer.inputs, layer.outputs, layer.kernel, layer.kernel,
              2e-9 * pixels * layer.outputs * layer.depth() / seconds[0], seconds[1] / seconds[0],
              seconds[2] / seconds[0]);
}

}  // namespace

int main() {
  const weft::Cpu cpu;
  std::printf("| Layer, on %s | weft, GFLOP/s | oneDNN's time over weft's | Eigen's |\n|---|--:|--:|--:|\n",
              to_string(cpu.isa()).data());
  for (const ConvLayer& layer : layers) compare(cpu, layer);
}
