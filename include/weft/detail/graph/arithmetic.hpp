#pragma once

// Models compute shapes, pads and slice bounds with ordinary operators. The host does such arithmetic: on
// constants as a model is read, and on shapes when a run is planned.

#include <algorithm>
#include <utility>
#include <vector>

#include "weft/detail/graph/evaluate.hpp"
#include "weft/detail/graph/inference.hpp"
#include "weft/graph/backends/reference.hpp"

namespace weft::inline v1::detail {

using ShapeArithmetic =
    TypeList<AddParams, CastParams, ComparisonParams, ConcatParams, DivParams, FillParams, FloorParams,
             FloorDivParams, GatherParams, MaximumParams, MinimumParams, MulParams, NegParams, ReduceParams,
             LogicalAndParams, LogicalNotParams, LogicalOrParams, ReshapeParams, ScatterNdParams,
             SelectParams, SliceParams, SplitterParams, StackParams, StridedSliceParams, SubParams,
             TileParams, TransposeParams>;

template <class... Params>
const Backend& plain_loops(TypeList<Params...> /*operators*/) {
  static const auto loops = [] {
    Registry<Reference> registry;
    (registry.add<Params>(), ...);
    return backend(Reference{}, std::move(registry));
  }();
  return *loops;
}

inline const Backend& arithmetic_backend() { return plain_loops(ShapeArithmetic{}); }

/// For the constants that a file stores in a narrower type.
inline const Backend& conversion_backend() {
  return plain_loops(TypeList<DequantizeParams, QuantizeParams>{});
}

/// Whether a layer is such arithmetic on constants alone.
inline bool is_shape_arithmetic(const Graph& graph, const Layer& layer) {
  const auto is_small = [](const TensorInfo& info) { return info.shape.size() <= most_planned_elements; };
  const auto is_small_constant = [&](Value value) {
    return value && graph.layer(value.layer).kind == LayerKind::constant && is_small(graph.info(value));
  };
  return (layer.facts.is_planned() || arithmetic_backend().supports(signature_of(graph, layer))) &&
         std::all_of(layer.inputs.begin(), layer.inputs.end(), is_small_constant) &&
         std::all_of(layer.outputs.begin(), layer.outputs.end(), is_small);
}

inline AnyTensor shape_tensor(const Shape& shape, DataType type) {
  AnyTensor list(TensorInfo{type, {shape.rank()}});
  for (int axis = 0; axis < shape.rank(); ++axis) {
    require(shape[axis] <= integer_range(type).max, "the shape ", shape, " does not fit ", type);
    store_integer(list, axis, shape[axis]);
  }
  return list;
}

}  // namespace weft::inline v1::detail
