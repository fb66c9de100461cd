#pragma once

#include "weft/detail/graph/arithmetic.hpp"
#include "weft/graph/shape_of.hpp"

namespace weft::inline v1 {

WEFT_BODY Value shape_of(Graph& graph, Value value, DataType type) {
  detail::require(type == DataType::int32 || type == DataType::int64, "shape_of: the type is ", type,
                  ", expected int32 or int64");
  const auto write = [](detail::ShapeParams& params, const Sizes& sizes) {
    params.value = detail::shape_tensor(sizes.inputs[0].shape, params.value.type());
  };
  const detail::ShapeParams params{.value = detail::shape_tensor({}, type),
                                   .arithmetic = &detail::arithmetic_backend()};
  return graph.add({.type = type}, with_sizes(params, 0, write), value);
}

}  // namespace weft::inline v1
