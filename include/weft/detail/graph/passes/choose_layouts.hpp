#pragma once

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "weft/detail/graph/passes/relayout.hpp"

namespace weft::inline v1::detail {

/// Moves transpositions through the graph until they meet and cancel.
///
/// A layer that reads a transposed tensor could work on the tensor as it was before, if its operator's
/// `move_axes` allows, and so could the layers that read it in turn. Such layers form a region, which moves
/// as a whole if a run then copies less. Layers with an NCHW layout start regions too. Whatever remains is
/// offered to move one layer at a time.
class LayoutChooser {
 public:
  explicit LayoutChooser(Rewriter& rewriter) : rewriter_(rewriter), graph_(rewriter.graph()) {}

  void run() {
    for (const LayerId id : graph_.topological_order()) tidy(id);
    constexpr int most_rounds = 4;
    for (int round = 0; round < most_rounds && move_regions(); ++round) {
    }
    for (const LayerId id : start_sweep()) {
      if (!graph_.contains(id)) continue;
      if (const std::optional<Proposal> proposal = propose(id, {})) try_move({*proposal});
    }
  }

 private:
  struct Proposal {
    AxisMap map;
    MovedLayer layer;
    /// The tensor from which it has the map.
    Value origin{};
  };
  using Proposals = std::map<LayerId, Proposal>;

  std::vector<LayerId> start_sweep() {
    std::vector<LayerId> order = graph_.topological_order();
    is_ghost_ = find_ghosts(graph_, order);
    return order;
  }

  /// Joins and cancels the rearrangements of a layer's outputs.
  void tidy(LayerId id) {
    if (!graph_.contains(id) || axis_map_of(graph_.layer(id))) return;
    const auto rearranges = [&](InputSlot reader) {
      return axis_map_of(graph_.layer(reader.layer)).has_value();
    };
    for (int slot = 0; graph_.contains(id) && slot < std::ssize(graph_.layer(id).outputs); ++slot) {
      const std::span<const InputSlot> readers = graph_.readers({id, slot});
      if (std::none_of(readers.begin(), readers.end(), rearranges)) continue;
      if (Relayout edit(rewriter_, {id, slot}); edit.is_possible()) edit.apply();
    }
  }

  /// Returns whether any region has moved.
  bool move_regions() {
    const std::vector<LayerId> order = start_sweep();
    Proposals proposals;
    std::vector<LayerId> leaders(graph_.id_limit());
    std::iota(leaders.begin(), leaders.end(), 0);
    const auto leader = [&](LayerId id) {
      while (leaders[id] != id) id = leaders[id] = leaders[leaders[id]];
      return id;
    };
    // A transposition goes only if all of its readers move, so they belong together.
    std::map<std::pair<LayerId, int>, LayerId> first_readers;
    for (const LayerId id : order) {
      const std::optional<Proposal> proposal = propose(id, proposals);
      if (!proposal) continue;
      proposals.emplace(id, *proposal);
      for (const Value input : operands(graph_.layer(id))) {
        if (rewriter_.is_constant(input)) continue;
        const LayerId sibling = first_readers.try_emplace({input.layer, input.slot}, id).first->second;
        for (const LayerId other : {input.layer, sibling}) {
          const auto found = proposals.find(other);
          if (found != proposals.end() && found->second.map == proposal->map)
            leaders[leader(id)] = leader(other);
        }
      }
    }
    std::map<LayerId, std::vector<Proposal>> regions;
    std::vector<LayerId> turns;
    for (const LayerId id : order) {
      if (!proposals.contains(id)) continue;
      if (!regions.contains(leader(id))) turns.push_back(leader(id));
      regions[leader(id)].push_back(proposals.at(id));
    }
    bool any_moved = false;
    for (const LayerId turn : turns) any_moved = try_move(regions[turn]) || any_moved;
    return any_moved;
  }

  static std::span<const Value> operands(const Layer& layer) {
    return std::span(layer.inputs).first(layer.first_weight());
  }

  /// How a layer would move to follow its largest input that is rearranged, or that `earlier` would move.
  std::optional<Proposal> propose(LayerId id, const Proposals& earlier) const {
    const Layer& layer = graph_.layer(id);
    if (!layer.operation || is_ghost_[id] || is_hosted(layer) || axis_map_of(layer)) return std::nullopt;
    int rank = 0;
    for (const Value input : operands(layer)) rank = std::max(rank, graph_.info(input).shape.rank());
    if (transposes_inside(layer)) return propose(id, AxisMap::to_channels_last(rank), {});

    std::optional<Proposal> best;
    Index best_size = -1;
    for (const Value input : operands(layer)) {
      const Shape& shape = graph_.info(input).shape;
      if (shape.rank() != rank || shape.size() <= best_size) continue;
      const auto [source, form] = as_rearrangement(graph_, input);
      AxisMap map = form.inverse();
      if (const auto moving = earlier.find(input.layer); moving != earlier.end()) {
        if (moving->second.layer.outputs != moving->second.map) continue;
        map = moving->second.map;
      }
      if (map == AxisMap::identity(rank) || !dropped_axes(map).empty()) continue;
      if (std::optional<Proposal> proposal = propose(id, map, source)) {
        best = std::move(proposal);
        best_size = shape.size();
      }
    }
    return best;
  }

  std::optional<Proposal> propose(LayerId id, const AxisMap& map, Value origin) const {
    const Layer& layer = graph_.layer(id);
    Operation operation = *layer.operation;
    const MovedOutputs outputs = Validator::move_axes(operation, map);
    if (!outputs || (layer.is_sized() && *outputs != map)) return std::nullopt;
    if (layer.is_sized()) operation = with_moved_sizes(operation, map.inverse(), true);

    LayerSignature signature = signature_of(graph_, layer);
    signature.operation = operation;
    for (TensorInfo& input : signature.inputs) {
      const int rank = input.shape.rank();
      if (input.quantization.is_per_channel() || (layer.is_sized() && rank != map.old_rank))
        return std::nullopt;
      input.shape = AxisMap::aligning(rank, map.old_rank).then(map).moved_shape(input.shape);
    }
    for (TensorInfo& output : signature.outputs) {
      if (output.quantization.is_per_channel() || output.shape.rank() != outputs->old_rank)
        return std::nullopt;
      output.shape = outputs->moved_shape(output.shape);
    }
    if (!rewriter_.stays_with(signature, {id})) return std::nullopt;
    return Proposal{map, {id, operation, *outputs}, origin};
  }

  /// Where nothing is saved, a transposition still moves away from a convolution, which may then absorb the
  /// layers after it.
  bool try_move(const std::vector<Proposal>& region) {
    std::vector<MovedLayer> members;
    for (const Proposal& proposal : region) {
      if (!graph_.contains(proposal.layer.id)) return false;
      members.push_back(proposal.layer);
    }
    const Value origin = region.front().origin;
    const bool follows_weights = origin && graph_.contains(origin.layer) &&
                                 (moved_.contains(origin.layer) || has_weights(graph_.layer(origin.layer)));
    Relayout edit(rewriter_, region.front().map, std::move(members));
    if (!edit.is_possible() || edit.saving() < (follows_weights ? 0 : 1)) return false;
    edit.apply();
    for (const Proposal& proposal : region) moved_.insert(proposal.layer.id);
    return true;
  }

  static bool has_weights(const Layer& layer) { return layer.first_weight() < layer.first_size(); }

  Rewriter& rewriter_;
  Graph& graph_;
  std::vector<bool> is_ghost_;
  std::set<LayerId> moved_;
};

inline void choose_layouts(Rewriter& rewriter) { LayoutChooser(rewriter).run(); }

}  // namespace weft::inline v1::detail
