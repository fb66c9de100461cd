#pragma once

#include <algorithm>
#include <vector>

#include "weft/detail/families/map/chain.hpp"
#include "weft/detail/graph/passes/rewriter.hpp"

namespace weft::inline v1::detail {

/// Joins an elementwise layer of floats or halves to the one that feeds it, or to a chain of them.
inline void chain_maps(Rewriter& rewriter, LayerId id) {
  constexpr std::size_t longest = 16;
  const Graph& graph = rewriter.graph();
  const auto can_link = [&](const Layer& layer) {
    return layer.operation && !layer.is_sized() && is_map(*layer.operation) &&
           is_float(layer.outputs[0].type);
  };
  const Layer& last = graph.layer(id);
  if (!can_link(last)) return;
  for (const Value feed : last.inputs) {
    const Layer& first = rewriter.producer(feed);
    const auto* const earlier = first.get_if<MapChainParams>();
    // A smaller result would be computed again for each element that it is broadcast to.
    if (!rewriter.has_one_reader(feed) || graph.info(feed).shape != last.outputs[0].shape) continue;
    if (earlier != nullptr ? earlier->links.size() == longest : !can_link(first)) continue;

    MapChainParams chain = earlier != nullptr ? *earlier : MapChainParams{};
    std::vector<Value> inputs = earlier != nullptr ? first.inputs : std::vector<Value>{};
    const auto append = [&](const Layer& layer) {
      std::vector<int> operands;
      for (const Value input : layer.inputs) {
        const auto position = std::find(inputs.begin(), inputs.end(), input) - inputs.begin();
        if (input != feed && position == std::ssize(inputs)) inputs.push_back(input);
        operands.push_back(input == feed ? MapChainParams::previous : static_cast<int>(position));
      }
      chain.links.push_back({*layer.operation, operands});
    };
    if (earlier == nullptr) append(first);
    append(last);
    if (inputs.size() <= max_map_inputs && rewriter.rewrite(id, chain, inputs, {id, feed.layer})) return;
  }
}

}  // namespace weft::inline v1::detail
