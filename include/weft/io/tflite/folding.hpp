#pragma once

// Models compute shapes, pads and slice bounds with ordinary operators, where weft's operators take them as
// parameters. Such arithmetic is therefore done as the model is read. Weights are left for `compile` to fold.

#include <algorithm>
#include <utility>
#include <vector>

#include "weft/graph/graph.hpp"
#include "weft/ops.hpp"

namespace weft::inline v1::detail::tflite {

using ShapeArithmetic =
    TypeList<AddParams, CastParams, ComparisonParams, ConcatParams, DivParams, FillParams, FloorParams,
             FloorDivParams, GatherParams, MaximumParams, MinimumParams, MulParams, NegParams, ReduceParams,
             ReshapeParams, SelectParams, SliceParams, SplitterParams, StackParams, StridedSliceParams,
             SubParams, TileParams, TransposeParams>;

inline bool is_shape_arithmetic(const Graph& graph, const Layer& layer) {
  constexpr Index most_elements = 64;
  const auto is_small = [](const TensorInfo& info) { return info.shape.size() <= most_elements; };
  const auto is_small_constant = [&](Value value) {
    return value && graph.layer(value.layer).kind == LayerKind::constant && is_small(graph.info(value));
  };
  bool is_listed = false;
  ShapeArithmetic::for_each(
      [&]<class Params>(const Params&) { is_listed |= layer.get_if<Params>() != nullptr; });
  return is_listed && std::all_of(layer.inputs.begin(), layer.inputs.end(), is_small_constant) &&
         std::all_of(layer.outputs.begin(), layer.outputs.end(), is_small);
}

/// Replaces a layer of shape arithmetic that has no readers yet with its results.
inline std::vector<Value> fold(Graph& graph, LayerId id) {
  const Layer layer = graph.layer(id);
  std::vector<AnyConstView> inputs;
  for (const Value input : layer.inputs) inputs.push_back(graph.layer(input.layer).view());
  std::vector<AnyTensor> results(layer.outputs.begin(), layer.outputs.end());
  const std::vector<AnyView> outputs(results.begin(), results.end());
  ShapeArithmetic::for_each([&]<class Params>(const Params&) {
    if (const auto* params = layer.get_if<Params>())
      Definition<Params>::reference(*params, {inputs, {}, outputs});
  });

  graph.erase(id);
  std::vector<Value> constants;
  for (AnyTensor& result : results) constants.push_back(graph.constant(std::move(result), layer.name));
  return constants;
}

}  // namespace weft::inline v1::detail::tflite
