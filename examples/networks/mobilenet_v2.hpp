#pragma once

#include <array>
#include <string>
#include <utility>

#include "networks/builder.hpp"

namespace weft::networks {

/// A run of inverted residual blocks. Only the first has the stride.
struct MobileNetStage {
  int expansion;
  int channels;
  int blocks;
  int stride;
};

/// The layer with ReLU6, and with the names that torchvision gives the parts of such a unit.
inline Convolution rectified(Convolution layer) {
  layer.normalization = layer.name + ".1";
  layer.name += ".0";
  layer.activation = Clamp::relu6();
  return layer;
}

/// Widens the input, filters each channel, and narrows it again.
inline Value inverted_residual(ClassifierBuilder& net, Value input, const std::string& block,
                               const MobileNetStage& stage) {
  int step = 0;
  const auto next_name = [&] { return block + ".conv." + std::to_string(step++); };
  Value x = input;
  if (stage.expansion > 1)
    x = net.convolve(x, rectified({.name = next_name(), .channels = stage.expansion * net.channels(x)}));
  x = net.convolve(x, rectified({.name = next_name(), .kernel = 3, .stride = stage.stride}));
  x = net.convolve(x, {.name = next_name(), .normalization = next_name(), .channels = stage.channels});
  const bool keeps_shape = stage.stride == 1 && net.channels(input) == stage.channels;
  return keeps_shape ? net.graph().add(AddParams{}, x, input) : x;
}

/// MobileNetV2 (Sandler et al., 2018) at width 1.
inline Graph mobilenet_v2(WeightSource weights, ClassifierOptions options = {}) {
  constexpr std::array<MobileNetStage, 7> stages{{{1, 16, 1, 1},
                                                  {6, 24, 2, 2},
                                                  {6, 32, 3, 2},
                                                  {6, 64, 4, 2},
                                                  {6, 96, 3, 1},
                                                  {6, 160, 3, 2},
                                                  {6, 320, 1, 1}}};
  ClassifierBuilder net(std::move(weights), options);
  Value x =
      net.convolve(net.image(), rectified({.name = "features.0", .channels = 32, .kernel = 3, .stride = 2}));
  int number = 1;
  for (MobileNetStage stage : stages) {
    for (int block = 0; block < stage.blocks; ++block, stage.stride = 1) {
      x = inverted_residual(net, x, "features." + std::to_string(number++), stage);
    }
  }
  x = net.convolve(x, rectified({.name = "features.18", .channels = 1280}));
  return std::move(net).classify(x, "classifier.1");
}

}  // namespace weft::networks
