#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <random>
#include <string>

#include "weft/core/tensor.hpp"

namespace weft::networks {

/// The layer whose weights a builder needs. Names are torchvision's.
struct WeightRequest {
  std::string name;           ///< Such as "layer1.0.conv1".
  std::string normalization;  ///< The batch normalisation to fold into it, such as "layer1.0.bn1", if any.
  /// [O, H, W, I] for a convolution, [1, H, W, O] for a depthwise one, [O, I] for a fully connected layer.
  Shape shape;
  bool depthwise = false;
  bool rectified = false;  ///< Whether a ReLU follows at once.

  std::int64_t outputs() const { return depthwise ? shape.back() : shape[0]; }
};

struct LayerWeights {
  Tensor<float> weights;
  Tensor<float> bias;  ///< [O]
};

using WeightSource = std::function<LayerWeights(const WeightRequest&)>;

/// Fills a tensor evenly from [-bound, bound], with the same values on every platform.
inline Tensor<float> seeded_tensor(const Shape& shape, float bound, std::mt19937& random) {
  constexpr auto half_range = static_cast<float>(std::mt19937::max()) / 2;
  Tensor<float> tensor(shape);
  for (float& value : tensor) value = bound * (static_cast<float>(random()) / half_range - 1);
  return tensor;
}

/// Random weights, scaled as He et al. do so that activations keep their size from layer to layer.
inline WeightSource seeded_weights(std::uint32_t seed = 1) {
  return [random = std::mt19937(seed)](const WeightRequest& layer) mutable {
    constexpr float bias_bound = 0.1F;
    const std::int64_t fan_in = layer.shape.size() / layer.outputs();
    const float variance = (layer.rectified ? 2.0F : 1.0F) / static_cast<float>(fan_in);
    return LayerWeights{seeded_tensor(layer.shape, std::sqrt(3 * variance), random),
                        seeded_tensor({layer.outputs()}, bias_bound, random)};
  };
}

}  // namespace weft::networks
