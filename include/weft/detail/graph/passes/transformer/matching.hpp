#pragma once

// What the passes for transformers ask of a layer.

#include <algorithm>
#include <optional>

#include "weft/detail/graph/layer_kernels.hpp"
#include "weft/detail/graph/passes/rewriter.hpp"
#include "weft/ops/common/clamp.hpp"

namespace weft::inline v1::detail {

/// Whether a layer is this operator, with no activation fused behind it.
template <class Params>
bool is_plain(const Layer& layer) {
  const auto* const params = layer.get_if<Params>();
  if constexpr (requires { params->activation; }) return params != nullptr && params->activation == Clamp{};
  return params != nullptr;
}

/// Whether a layer is one of these operators, even if its parameters follow from sizes.
template <class... Params>
bool is_any_of(const Layer& layer) {
  return layer.operation && ((layer.operation->get_if<Params>() != nullptr) || ...);
}

/// The value of a constant that holds one float.
inline std::optional<float> constant_number(const Rewriter& rewriter, Value value) {
  const TensorInfo& info = rewriter.graph().info(value);
  if (!rewriter.is_constant(value) || info.shape.size() != 1 || !is_float(info.type)) return std::nullopt;
  return real_values(constant_view(rewriter.producer(value)))[0];
}

inline bool is_last_axis(int axis, const Shape& shape) { return axis == -1 || axis == shape.rank() - 1; }

}  // namespace weft::inline v1::detail
