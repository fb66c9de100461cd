#pragma once

// What the passes for transformers ask of a layer.

#include <algorithm>
#include <optional>
#include <vector>

#include "weft/detail/graph/axis_moves.hpp"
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

/// The value of a constant that holds one float.
inline std::optional<float> constant_number(const Rewriter& rewriter, Value value) {
  const TensorInfo& info = rewriter.graph().info(value);
  if (!rewriter.is_constant(value) || info.shape.size() != 1 || !is_float(info.type)) return std::nullopt;
  return real_values(constant_view(rewriter.producer(value)))[0];
}

/// The input axis behind each output axis of a Transpose or a Permute. Empty for any other layer.
inline std::vector<int> source_axes(const Layer& layer) {
  if (!layer.operation) return {};
  const std::optional<AxisMap> map = permutation_of(*layer.operation, layer.outputs[0].shape.rank());
  if (!map) return {};
  const AxisMap back = map->inverse();
  return {back.targets.begin(), back.targets.begin() + back.old_rank};
}

inline bool is_last_axis(int axis, const Shape& shape) { return axis == -1 || axis == shape.rank() - 1; }

}  // namespace weft::inline v1::detail
