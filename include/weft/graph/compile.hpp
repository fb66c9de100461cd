#pragma once

#include <algorithm>
#include <memory>
#include <utility>

#include "weft/graph/network.hpp"
#include "weft/graph/registry.hpp"

namespace weft::inline v1 {

/// Validates and optimises a graph, gives each layer the first backend that supports it, plans the memory and
/// packs the weights. The network keeps none of the graph's constants; move the graph in, and each is freed
/// as soon as it has been packed.
WEFT_BODY Network compile(Graph graph, Backends backends, CompileOptions options = {});

}  // namespace weft::inline v1

#if WEFT_HEADER_ONLY
#include "weft/detail/graph/compile.ipp"
#endif
