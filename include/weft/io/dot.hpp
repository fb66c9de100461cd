#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

#include "weft/detail/core/linkage.hpp"
#include "weft/graph/network.hpp"

namespace weft::inline v1 {

/// A graph in Graphviz's language: each layer with its type, name, weights and outputs.
WEFT_BODY std::string to_dot(const Graph& graph);

/// The graph as optimised, with a colour for each backend.
WEFT_BODY std::string to_dot(const Network& network);

}  // namespace weft::inline v1

#if WEFT_HEADER_ONLY
#include "weft/detail/io/dot.ipp"
#endif
