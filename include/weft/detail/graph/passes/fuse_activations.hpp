#pragma once

#include <array>
#include <optional>

#include "weft/detail/graph/passes/convolutions.hpp"
#include "weft/ops/activation.hpp"
#include "weft/ops/add.hpp"
#include "weft/ops/batch_normalization.hpp"
#include "weft/ops/div.hpp"
#include "weft/ops/mul.hpp"
#include "weft/ops/pooling2d.hpp"
#include "weft/ops/sub.hpp"

namespace weft::inline v1::detail {

/// The `Clamp` that gives the very results of an activation, if there is one.
inline std::optional<Clamp> exact_clamp(const ActivationParams& params, const TensorInfo& input,
                                        const TensorInfo& output) {
  if (params.kind != ActivationKind::relu && params.kind != ActivationKind::bounded_relu) return std::nullopt;
  const Clamp clamp = params.kind == ActivationKind::relu ? Clamp::relu() : Clamp{params.min, params.max};
  if (is_float(output.type)) return clamp;
  if (input != output) return std::nullopt;

  // A bound halfway between two steps might round one way in a table and the other way in an epilogue.
  const IntegerRange range = integer_range(output.type);
  AnyTensor extremes(TensorInfo{output.type, {2}, output.quantization});
  AnyTensor bounds(extremes.info());
  store_integer(extremes, 0, range.min);
  store_integer(extremes, 1, range.max);
  Definition<ActivationParams>::reference(
      params, {std::array{std::as_const(extremes).view()}, {}, std::array{bounds.view()}});
  const Rounding fused(output, clamp);
  if (centered_values<float>(bounds) != std::vector{fused.min, fused.max}) return std::nullopt;
  return clamp;
}

/// Moves a ReLU or a bounded ReLU into the epilogue of the layer before it.
inline void fuse_activation(Rewriter& rewriter, LayerId id) {
  const Layer& layer = rewriter.layer(id);
  const auto* const activation = layer.get_if<ActivationParams>();
  if (!activation || !rewriter.has_one_reader(layer.inputs[0])) return;
  const Value input = layer.inputs[0];
  const std::optional<Clamp> clamp = exact_clamp(*activation, rewriter.graph().info(input), layer.outputs[0]);
  if (!clamp) return;
  std::optional<Operation> fused;
  const auto with_clamp = [&](auto params) {
    params.activation = {(*clamp)(params.activation.min), (*clamp)(params.activation.max)};
    return params;
  };
  const Layer& before = rewriter.producer(input);
  visit_any_convolution(
      before, [&](const auto& params, const auto& rebuild) { fused = rebuild(with_clamp(params)); });
  visit_params<AddParams, SubParams, MulParams, DivParams, BatchNormalizationParams, Pooling2dParams>(
      before, [&](const auto& params) { fused = with_clamp(params); });
  if (fused) rewriter.rewrite(id, *fused, before.inputs, {input.layer});
}

}  // namespace weft::inline v1::detail
