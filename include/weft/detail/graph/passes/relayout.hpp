#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "weft/detail/graph/axis_moves.hpp"
#include "weft/detail/graph/passes/rewriter.hpp"
#include "weft/ops.hpp"

namespace weft::inline v1::detail {

/// A tensor as the rearrangement of another, which is not itself one.
struct Rearrangement {
  Value source;
  AxisMap map;
};

inline Rearrangement as_rearrangement(const Graph& graph, Value value) {
  Rearrangement found{value, AxisMap::identity(graph.info(value).shape.rank())};
  while (const std::optional<AxisMap> step = axis_map_of(graph.layer(found.source.layer)))
    found = {graph.layer(found.source.layer).inputs[0], step->then(found.map)};
  return found;
}

/// Whether a layer's kernel transposes its input and its output, because it knows only channels-last.
inline bool transposes_inside(const Layer& layer) {
  bool is_nchw = false;
  visit_params<Conv2dParams, Conv3dParams, DepthwiseConv2dParams, TransposeConv2dParams, Pooling2dParams,
               Pooling3dParams, ResizeParams>(
      *layer.operation, [&](const auto& params) { is_nchw = params.layout == Layout::nchw; });
  return is_nchw;
}

/// A sized operation for inputs that `back` takes to those that it was made for. Its function still sees the
/// old shapes. With `moves`, the parameters that it sets then follow the inputs.
inline Operation with_moved_sizes(Operation operation, const AxisMap& back, bool moves) {
  const std::shared_ptr<const Sizing> old = Validator::sizing(operation);
  const auto resolve = [old, back, moves](const Sizes& sizes) {
    std::vector<TensorInfo> inputs(sizes.inputs.begin(), sizes.inputs.end());
    for (TensorInfo& input : inputs) {
      Checker{"Transpose"}.rank(input, "the input", back.old_rank);
      input.shape = back.moved_shape(input.shape);
    }
    Operation resolved = old->resolve({inputs, sizes.values});
    require(!moves || Validator::move_axes(resolved, back.inverse()) == back.inverse(),
            "the sizes change which axes the output has, expected those that it was compiled with");
    return resolved;
  };
  Validator::sizing(operation) = std::make_shared<const Sizing>(Sizing{old->count, resolve});
  return operation;
}

/// What becomes of a layer whose inputs' axes all move.
struct MovedLayer {
  LayerId id;
  Operation operation;
  AxisMap outputs;
};

/// One edit of a graph: some layers, its members, come to work on tensors whose axes have moved by a map.
///
/// It follows each tensor that they read or write through all rearrangements, to the layers that use it. Each
/// of those uses wants the tensor in some form. Every form but the one in which it is computed costs a copy,
/// however many want it. That gives the cost before the edit and after it; the edit builds each form once.
class Relayout {
 public:
  /// The members come after those that they read.
  Relayout(Rewriter& rewriter, const AxisMap& map, std::vector<MovedLayer> members)
      : rewriter_(rewriter), graph_(rewriter.graph()), map_(map), members_(std::move(members)) {
    for (const MovedLayer& member : members_) member_ids_.insert(member.id);
    for (const MovedLayer& member : members_) {
      const Layer& layer = graph_.layer(member.id);
      for (int slot = 0; slot < layer.first_weight(); ++slot) add_input({member.id, slot});
      for (int slot = 0; slot < std::ssize(layer.outputs); ++slot)
        add_tensor({member.id, slot}, member.outputs.inverse());
      if (transposes_inside(layer))
        saving_ += copy_cost(graph_.info(layer.inputs[0])) + copy_cost(layer.outputs[0]);
    }
  }

  /// An edit with no members, which joins and cancels the rearrangements of one tensor.
  Relayout(Rewriter& rewriter, Value source) : Relayout(rewriter, {}, {}) { add_tensor(source); }

  bool is_possible() const { return is_possible_; }

  /// About the bytes that a run would no longer copy. It may be negative.
  std::int64_t saving() const { return saving_; }

  void apply() {
    for (const auto& [source, tensor] : tensors_) {
      if (!member_ids_.contains(source.first)) serve(tensor);
    }
    for (const InputSlot slot : constant_slots_) {
      const Value constant = graph_.layer(slot.layer).inputs[slot.slot];
      graph_.connect(slot, rearranged(constant, aligned_map(graph_.info(constant).shape.rank())));
    }
    for (const MovedLayer& member : members_) {
      Layer& layer = GraphAccess::layer(graph_, member.id);
      // Where the shapes are guessed, these are the guess.
      for (TensorInfo& output : layer.outputs) output.shape = member.outputs.moved_shape(output.shape);
      graph_.replace(member.id, member.operation, layer.inputs, Rewriter::types_of(layer.outputs));
      for (int slot = 0; slot < std::ssize(layer.outputs); ++slot) serve(tensors_.at({member.id, slot}));
    }
    for (const LayerId id : old_rearrangements_) rewriter_.erase_if_unread(id);
  }

 private:
  /// Bounds the time that one edit takes to weigh.
  static constexpr std::size_t most_uses = 1024;

  /// A slot that reads a tensor, perhaps through rearrangements.
  struct Use {
    InputSlot slot;
    /// What the slot reads now, and how many layers lie between that and the tensor.
    Value value;
    std::size_t steps = 0;
    AxisMap old_form;
    AxisMap new_form{};
  };

  struct UsedTensor {
    Value value;
    std::vector<Use> uses{};
  };

  static std::int64_t copy_cost(const TensorInfo& info) {
    return 2 + static_cast<std::int64_t>(info.bytes());
  }

  /// A reshape is free, but it stands in the way of fusions.
  static std::int64_t form_cost(const TensorInfo& info, const AxisMap& form) {
    if (!keeps_order(form)) return copy_cost(info);
    return dropped_axes(form) == dropped_axes(form.inverse()) ? 0 : 1;
  }

  bool is_moved(InputSlot slot) const {
    return member_ids_.contains(slot.layer) && slot.slot < graph_.layer(slot.layer).first_weight();
  }

  /// How a member's input moves, which may have fewer axes than the others if it broadcasts.
  AxisMap aligned_map(int rank) const { return AxisMap::aligning(rank, map_.old_rank).then(map_); }

  void add_input(InputSlot slot) {
    const Value input = graph_.layer(slot.layer).inputs[slot.slot];
    const Shape& shape = graph_.info(input).shape;
    if (!rewriter_.is_constant(input)) return add_tensor(as_rearrangement(graph_, input).source);
    const bool suits_any_layout = shape.size() == 1 && shape.rank() < map_.old_rank;
    if (!suits_any_layout) constant_slots_.push_back(slot);
  }

  void add_tensor(Value value) { add_tensor(value, AxisMap::identity(graph_.info(value).shape.rank())); }

  /// `back` takes the tensor from the form in which it will be computed to its present one.
  void add_tensor(Value value, const AxisMap& back) {
    const auto [entry, is_new] = tensors_.try_emplace({value.layer, value.slot}, UsedTensor{value});
    if (!is_new) return;
    std::vector<Use>& uses = entry->second.uses = find_uses(value);
    std::vector<AxisMap> old_forms;
    std::vector<AxisMap> new_forms;
    const auto note = [](std::vector<AxisMap>& forms, const AxisMap& form) {
      if (std::find(forms.begin(), forms.end(), form) == forms.end()) forms.push_back(form);
    };
    for (Use& use : uses) {
      use.new_form = back.then(use.old_form);
      if (is_moved(use.slot)) use.new_form = use.new_form.then(aligned_map(use.old_form.new_rank));
      if (!reads_elements(graph_.layer(use.slot.layer), use.slot.slot)) continue;
      note(old_forms, use.old_form);
      note(new_forms, use.new_form);
    }
    const TensorInfo& info = graph_.info(value);
    for (const AxisMap& form : old_forms) saving_ += form_cost(info, form);
    for (const AxisMap& form : new_forms) {
      saving_ -= form_cost(info, form);
      is_possible_ = is_possible_ && (keeps_order(form) || can_transpose(info));
    }
  }

  std::vector<Use> find_uses(Value source) {
    std::vector<Use> uses;
    std::vector<Use> pending{
        {.slot{}, .value = source, .old_form = AxisMap::identity(graph_.info(source).shape.rank())}};
    while (!pending.empty() && is_possible_) {
      const Use form = pending.back();
      pending.pop_back();
      is_possible_ = uses.size() + graph_.readers(form.value).size() <= most_uses;
      if (!is_possible_) break;
      for (const InputSlot reader : graph_.readers(form.value)) {
        if (const std::optional<AxisMap> step = axis_map_of(graph_.layer(reader.layer))) {
          old_rearrangements_.push_back(reader.layer);
          pending.push_back({{}, {reader.layer}, form.steps + 1, form.old_form.then(*step)});
        } else if (!is_moved(reader) || !rewriter_.is_constant(form.value)) {
          uses.push_back({reader, form.value, form.steps, form.old_form});
        }
      }
    }
    return uses;
  }

  bool can_transpose(const TensorInfo& info) const {
    const AxisMap same = AxisMap::identity(info.shape.rank());
    const TransposeParams params{{same.targets.begin(), same.targets.begin() + same.old_rank}};
    return preferred_backend(rewriter_.backends(), {"Transpose", params, {info}, {}, {info}}) != no_backend;
  }

  Value rearranged(Value value, const AxisMap& map) {
    for (Operation& operation : operations_for(map)) value = graph_.add(std::move(operation), value);
    return value;
  }

  /// Gives each use of a tensor the form that it wants.
  void serve(const UsedTensor& tensor) {
    std::vector<std::pair<AxisMap, Value>> forms;
    for (const Use& use : tensor.uses) {
      const bool can_stay =
          !member_ids_.contains(tensor.value.layer) && use.steps <= operations_for(use.old_form).size();
      if (can_stay) forms.emplace_back(use.old_form, use.value);
    }
    for (const Use& use : tensor.uses) {
      if (serve_shape(tensor.value, use)) continue;
      const auto is_wanted = [&](const auto& form) { return form.first == use.new_form; };
      auto form = std::find_if(forms.begin(), forms.end(), is_wanted);
      if (form == forms.end()) form = forms.insert(form, {use.new_form, build_form(tensor.value, use)});
      graph_.connect(use.slot, form->second);
    }
  }

  /// A layer that only asks for the shape reads the tensor as it is, and works out that of the other form.
  bool serve_shape(Value source, const Use& use) {
    const Layer& reader = graph_.layer(use.slot.layer);
    const bool asks_for_shape = reader.is_sized() && !reads_elements(reader, use.slot.slot);
    if (!asks_for_shape || reader.first_size() != 1 || operations_for(use.new_form).empty()) return false;
    graph_.connect(use.slot, source);
    // Its results stay the same, so it needs no new inference.
    GraphAccess::layer(graph_, use.slot.layer).operation =
        with_moved_sizes(*reader.operation, use.new_form, false);
    return true;
  }

  /// An operand that nothing has transposed so far may come with fewer axes after a resize, and still
  /// broadcast. So it is first given all the axes of the others.
  Value build_form(Value source, const Use& use) {
    const bool may_broadcast = is_moved(use.slot) && use.steps == 0 && !member_ids_.contains(source.layer) &&
                               graph_.layer(use.slot.layer).first_weight() > 1;
    if (!may_broadcast) return rearranged(source, use.new_form);
    const int rank = map_.old_rank;
    const auto align = [rank](ReshapeParams& params, const Sizes& sizes) {
      const Shape& shape = sizes.inputs[0].shape;
      require(shape.rank() <= rank, "the input has the shape ", shape, ", expected at most rank ", rank);
      params.shape.assign(rank - shape.rank(), 1);
      params.shape.insert(params.shape.end(), shape.begin(), shape.end());
    };
    return rearranged(graph_.add(with_sizes(ReshapeParams{}, 0, align), source), map_);
  }

  Rewriter& rewriter_;
  Graph& graph_;
  AxisMap map_;
  std::vector<MovedLayer> members_;
  std::set<LayerId> member_ids_;
  std::map<std::pair<LayerId, int>, UsedTensor> tensors_;
  /// Those of members. Constants cost nothing to move, since that is precomputed.
  std::vector<InputSlot> constant_slots_;
  std::vector<LayerId> old_rearrangements_;
  std::int64_t saving_ = 0;
  bool is_possible_ = true;
};

}  // namespace weft::inline v1::detail
