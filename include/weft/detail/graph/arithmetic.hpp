#pragma once

// Models compute shapes, pads and slice bounds with ordinary operators, where weft's operators take them as
// parameters. Such arithmetic is therefore done as the model is read. Weights are left for `compile`.

#include <algorithm>
#include <utility>
#include <vector>

#include "weft/detail/graph/evaluate.hpp"
#include "weft/graph/backends/reference.hpp"

namespace weft::inline v1::detail {

using ShapeArithmetic =
    TypeList<AddParams, CastParams, ComparisonParams, ConcatParams, DivParams, FillParams, FloorParams,
             FloorDivParams, GatherParams, MaximumParams, MinimumParams, MulParams, NegParams, ReduceParams,
             ReshapeParams, SelectParams, SliceParams, SplitterParams, StackParams, StridedSliceParams,
             SubParams, TileParams, TransposeParams>;

/// The plain loops of those operators.
inline const Backend& arithmetic_backend() {
  static const auto loops = []<class... Params>(TypeList<Params...>) {
    Registry<Reference> registry;
    (registry.add<Params>(), ...);
    return backend(Reference{}, std::move(registry));
  }(ShapeArithmetic{});
  return *loops;
}

inline bool is_shape_arithmetic(const Graph& graph, const Layer& layer) {
  constexpr Index most_elements = 64;
  const auto is_small = [](const TensorInfo& info) { return info.shape.size() <= most_elements; };
  const auto is_small_constant = [&](Value value) {
    return value && graph.layer(value.layer).kind == LayerKind::constant && is_small(graph.info(value));
  };
  return arithmetic_backend().supports(signature_of(graph, layer)) &&
         std::all_of(layer.inputs.begin(), layer.inputs.end(), is_small_constant) &&
         std::all_of(layer.outputs.begin(), layer.outputs.end(), is_small);
}

}  // namespace weft::inline v1::detail
