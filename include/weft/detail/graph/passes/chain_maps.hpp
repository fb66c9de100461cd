#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include "weft/detail/families/map/mixed_chain.hpp"
#include "weft/detail/graph/layer_kernels.hpp"
#include "weft/detail/graph/passes/rewriter.hpp"

namespace weft::inline v1::detail {

/// A chain that is being made, and the values that it reads.
template <class Chain>
struct ChainDraft {
  Chain chain{};
  std::vector<Value> inputs{};

  /// The operand that is a value, which becomes an input unless it is one already or is the `previous`
  /// result.
  int operand(Value value, Value previous) {
    if (value == previous) return Chain::previous;
    const auto position = std::find(inputs.begin(), inputs.end(), value) - inputs.begin();
    if (position == std::ssize(inputs)) inputs.push_back(value);
    return static_cast<int>(position);
  }
};

inline bool can_link(const MapChainParams& /*kind*/, const Graph& /*graph*/, const Layer& layer) {
  return is_map(*layer.operation) && is_float(layer.outputs[0].type);
}

inline bool can_link(const MixedChainParams& /*kind*/, const Graph& graph, const Layer& layer) {
  bool is_link = false;
  visit_mixed_link(
      *layer.operation, [&](const auto& /*params*/) { is_link = true; }, MapOperators{});
  return is_link && is_linkable(graph.info(layer.inputs[0])) && is_linkable(layer.outputs[0]);
}

inline void append_link(ChainDraft<MapChainParams>& draft, const Rewriter& /*rewriter*/, const Layer& layer,
                        Value previous) {
  MapChainParams::Link link{*layer.operation, {}};
  for (const Value input : layer.inputs) link.operands.push_back(draft.operand(input, previous));
  draft.chain.links.push_back(link);
}

inline void append_link(ChainDraft<MixedChainParams>& draft, const Rewriter& rewriter, const Layer& layer,
                        Value previous) {
  MixedChainParams::Link link{*layer.operation, {}, layer.outputs[0], nullptr};
  for (const Value input : layer.inputs) {
    const bool is_scalar = rewriter.is_constant(input) && rewriter.graph().info(input).shape.size() == 1;
    if (is_scalar && layer.inputs.size() > 1 && !link.scalar) {
      link.scalar = std::make_shared<const AnyTensor>(constant_view(rewriter.producer(input)));
      link.operands.push_back(MixedChainParams::own_scalar);
    } else {
      link.operands.push_back(draft.operand(input, previous));
    }
  }
  draft.chain.links.push_back(link);
}

/// Joins an elementwise layer to the one that feeds it, or to a chain of them. A backend takes one kind of
/// `Chain`, or neither.
template <class Chain>
void chain_maps(Rewriter& rewriter, LayerId id) {
  constexpr std::size_t longest = 16;
  const Graph& graph = rewriter.graph();
  const auto is_link = [&](const Layer& layer) {
    return layer.operation && !layer.is_sized() && can_link(Chain{}, graph, layer);
  };
  const Layer& last = graph.layer(id);
  if (!is_link(last)) return;
  for (const Value feed : last.inputs) {
    const Layer& first = rewriter.producer(feed);
    const auto* const earlier = first.get_if<Chain>();
    // A smaller result would be computed again for each element that it is broadcast to.
    if (!rewriter.has_one_reader(feed) || graph.info(feed).shape != last.outputs[0].shape) continue;
    if (earlier != nullptr ? earlier->links.size() == longest : !is_link(first)) continue;

    ChainDraft<Chain> draft;
    if (earlier != nullptr) {
      draft = {*earlier, first.inputs};
    } else {
      append_link(draft, rewriter, first, feed);
    }
    append_link(draft, rewriter, last, feed);
    if (draft.inputs.size() <= max_map_inputs &&
        rewriter.rewrite(id, draft.chain, draft.inputs, {id, feed.layer}))
      return;
  }
}

}  // namespace weft::inline v1::detail
