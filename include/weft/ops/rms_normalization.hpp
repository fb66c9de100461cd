#pragma once

#include "weft/detail/families/normalize/layer.hpp"

namespace weft::inline v1 {

struct RmsNormalizationParams {
  int axis = -1;
  float epsilon = 1e-5F;
  /// Whether the axes after `axis` are normalised together with it, as in ONNX.
  bool trailing = false;
};

template <>
struct detail::Definition<RmsNormalizationParams>
    : LayerNormDefinition<RmsNormalizationParams, "RmsNormalization", false> {};

/// `x / sqrt(mean(x * x) + epsilon) * scale + bias` along one axis or the trailing ones.
/// The scale and the bias are optional. Each has the shape of those axes, or one element.
template <detail::TypeOf<RmsNormalizationParams> T, class Context = Cpu>
using RmsNormalization = detail::LayerNormFunctor<RmsNormalizationParams, T, Context>;

}  // namespace weft::inline v1
