#pragma once

#include "weft/detail/graph/passes/rewriter.hpp"

namespace weft::inline v1::detail {

/// Erases the operations and constants on which no output and no variable depends.
inline void drop_dead_layers(Rewriter& rewriter) {
  const std::size_t operations = rewriter.graph().layers(LayerKind::operation).size();
  for (LayerId id = 0; id < rewriter.graph().id_limit(); ++id) rewriter.erase_if_unread(id);
  if (rewriter.graph().layers(LayerKind::operation).size() < operations) rewriter.drop_demands();
}

}  // namespace weft::inline v1::detail
