#pragma once

#include "weft/detail/operator/packing_scope.hpp"
#include "weft/graph/backend.hpp"
#include "weft/graph/graph.hpp"

namespace weft::inline v1::detail {

/// Runs each pass once, after those that uncover its patterns. The rules that share memory depend on shapes,
/// and belong to `plan_memory`. Returns whether the graph now accepts shapes that it did not.
WEFT_BODY bool optimize(Graph& graph, const Backends& backends, const CompileOptions& options,
                        WeightBudget& budget);

}  // namespace weft::inline v1::detail

#if WEFT_HEADER_ONLY
#include "weft/detail/graph/passes/optimize.ipp"
#endif
