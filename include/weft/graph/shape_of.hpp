#pragma once

#include "weft/graph/graph.hpp"
#include "weft/graph/sizes.hpp"

namespace weft::inline v1 {

/// Adds the shape of a value, as a list of int32 or int64. It is worked out on the host when a run is
/// planned, and so is all arithmetic on it that has at most 64 elements. Later runs pay nothing for either.
WEFT_BODY Value shape_of(Graph& graph, Value value, DataType type = DataType::int32);

}  // namespace weft::inline v1

#if WEFT_HEADER_ONLY
#include "weft/detail/graph/shape_of.ipp"
#endif
