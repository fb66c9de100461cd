#pragma once

// Graphs, `compile` and `Execution`, with every operator's parameters. Backends are in
// <weft/graph/backends/>.

#include "weft/graph/compile.hpp"
#include "weft/graph/custom.hpp"
#include "weft/graph/execution.hpp"
#include "weft/graph/graph.hpp"
#include "weft/graph/recurrent.hpp"
#include "weft/graph/registry.hpp"
#include "weft/ops.hpp"
