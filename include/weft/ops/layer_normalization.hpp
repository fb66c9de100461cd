#pragma once

#include "weft/detail/families/normalize/layer.hpp"

namespace weft::inline v1 {

struct LayerNormalizationParams {
  int axis = -1;
  float epsilon = 1e-5F;
  /// Whether the axes after `axis` are normalised together with it, as in ONNX.
  bool trailing = false;
};

template <>
struct detail::Definition<LayerNormalizationParams>
    : LayerNormDefinition<LayerNormalizationParams, "LayerNormalization", true> {};

/// `(x - mean) / sqrt(variance + epsilon) * scale + bias` along one axis or the trailing ones.
/// The scale and the bias are optional. Each has the shape of those axes, or one element.
template <detail::TypeOf<LayerNormalizationParams> T, class Context = Cpu>
using LayerNormalization = detail::LayerNormFunctor<LayerNormalizationParams, T, Context>;

}  // namespace weft::inline v1
