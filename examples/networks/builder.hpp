#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include "networks/weights.hpp"
#include "weft/graph.hpp"

namespace weft::networks {

/// The size of a classifier, whose input "image" is float [batch, side, side, 3] and whose output "logits"
/// is float [batch, classes].
struct ClassifierOptions {
  int batch = 1;
  int side = 224;
  int classes = 1000;
};

/// A square convolution, padded evenly, with its batch normalisation folded in.
struct Convolution {
  std::string name{};
  std::string normalization{};
  std::int64_t channels = 0;  ///< Of the output. With none, the convolution is depthwise.
  int kernel = 1;
  int stride = 1;
  Clamp activation{};
};

/// Adds the layers that image classifiers share to a graph.
class ClassifierBuilder {
 public:
  ClassifierBuilder(WeightSource source, ClassifierOptions options)
      : source_(std::move(source)), options_(options) {}

  Graph& graph() { return graph_; }
  std::int64_t channels(Value value) const { return graph_.info(value).shape.back(); }

  Value image() { return graph_.input<float>("image", {options_.batch, options_.side, options_.side, 3}); }

  Value convolve(Value input, const Convolution& layer) {
    const bool depthwise = layer.channels == 0;
    const WeightRequest request{
        .name = layer.name,
        .normalization = layer.normalization,
        .shape = {depthwise ? 1 : layer.channels, layer.kernel, layer.kernel, channels(input)},
        .depthwise = depthwise,
        .rectified = layer.activation != Clamp{}};
    const int margin = layer.kernel / 2;
    const auto add_as = [&]<class Params>(Params params) {
      params.strides = {layer.stride, layer.stride};
      params.pads = {.before = {margin, margin}, .after = {margin, margin}};
      params.activation = layer.activation;
      return add_weighted(params, input, request);
    };
    return depthwise ? add_as(DepthwiseConv2dParams{}) : add_as(Conv2dParams{});
  }

  /// Averages the features over the picture, scores the classes with the named layer, and ends the graph.
  Graph classify(Value features, std::string name) && {
    const Value pooled = graph_.add(MeanParams{.axes = {1, 2}}, features);
    const WeightRequest request{std::move(name), "", {options_.classes, channels(pooled)}};
    graph_.output("logits", add_weighted(FullyConnectedParams{}, pooled, request));
    return std::move(graph_);
  }

 private:
  Value add_weighted(const Operation& operation, Value input, const WeightRequest& request) {
    LayerWeights found = source_(request);
    const Value weights = graph_.constant(std::move(found.weights));
    const Value bias = graph_.constant(std::move(found.bias));
    return graph_.add({.name = request.name}, operation, input, weights, bias);
  }

  Graph graph_;
  WeightSource source_;
  ClassifierOptions options_;
};

}  // namespace weft::networks
