#pragma once

#include <array>
#include <string>
#include <utility>

#include "networks/builder.hpp"

namespace weft::networks {

/// A run of bottleneck blocks. Only the first has the stride.
struct ResNetStage {
  int width;
  int blocks;
  int stride;
};

/// Narrows the input, filters it, widens it again and adds it back.
inline Value bottleneck(ClassifierBuilder& net, Value input, const std::string& block,
                        const ResNetStage& stage) {
  const int channels = 4 * stage.width;
  const auto numbered = [&](const char* number, Convolution layer) {
    layer.name = block + ".conv" + number;
    layer.normalization = block + ".bn" + number;
    return layer;
  };
  Value shortcut = input;
  if (net.channels(input) != channels) {
    shortcut = net.convolve(input, {.name = block + ".downsample.0",
                                    .normalization = block + ".downsample.1",
                                    .channels = channels,
                                    .stride = stage.stride});
  }
  constexpr Clamp relu = Clamp::relu();
  Value x = net.convolve(input, numbered("1", {.channels = stage.width, .activation = relu}));
  x = net.convolve(
      x, numbered("2", {.channels = stage.width, .kernel = 3, .stride = stage.stride, .activation = relu}));
  x = net.convolve(x, numbered("3", {.channels = channels}));
  return net.graph().add(AddParams{.activation = relu}, x, shortcut);
}

/// ResNet-50 (He et al., 2015) with the stride on each block's 3x3 convolution, as in torchvision and timm.
inline Graph resnet50(WeightSource weights, ClassifierOptions options = {}) {
  constexpr std::array<ResNetStage, 4> stages{{{64, 3, 1}, {128, 4, 2}, {256, 6, 2}, {512, 3, 2}}};
  ClassifierBuilder net(std::move(weights), options);
  Value x = net.convolve(net.image(), {.name = "conv1",
                                       .normalization = "bn1",
                                       .channels = 64,
                                       .kernel = 7,
                                       .stride = 2,
                                       .activation = Clamp::relu()});
  x = net.graph().add(Pooling2dParams{.kernel = {3, 3}, .strides = {2, 2}, .pads = {{1, 1}, {1, 1}}}, x);
  int number = 0;
  for (ResNetStage stage : stages) {
    const std::string prefix = "layer" + std::to_string(++number) + ".";
    for (int block = 0; block < stage.blocks; ++block, stage.stride = 1) {
      x = bottleneck(net, x, prefix + std::to_string(block), stage);
    }
  }
  return std::move(net).classify(x, "fc");
}

}  // namespace weft::networks
