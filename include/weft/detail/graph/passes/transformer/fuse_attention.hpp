#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "weft/detail/graph/passes/absorb_affine_maps.hpp"
#include "weft/detail/graph/passes/pack_constant_products.hpp"
#include "weft/detail/graph/passes/transformer/attention_plan.hpp"
#include "weft/detail/graph/passes/transformer/guarded_fusion.hpp"
#include "weft/detail/graph/passes/transformer/join_projections.hpp"
#include "weft/ops/activation.hpp"
#include "weft/ops/add.hpp"
#include "weft/ops/comparison.hpp"
#include "weft/ops/div.hpp"
#include "weft/ops/mul.hpp"
#include "weft/ops/select.hpp"

namespace weft::inline v1::detail {

/// A layer that only multiplies a tensor by a number, or changes its shape.
struct Scaling {
  Value input;
  float factor = 1;

  static std::optional<Scaling> of(const Rewriter& rewriter, const Layer& layer) {
    if (is_reshape(layer)) return Scaling{layer.inputs[0]};
    const auto* const activation = layer.get_if<ActivationParams>();
    if (activation && activation->kind == ActivationKind::linear && activation->bias == 0)
      return Scaling{layer.inputs[0], activation->alpha};
    if (!is_any_of<AddParams, MulParams, DivParams>(layer)) return std::nullopt;
    for (const int side : {1, 0}) {
      const std::optional<float> number = constant_number(rewriter, layer.inputs[side]);
      if (!number) continue;
      if (is_plain<MulParams>(layer)) return Scaling{layer.inputs[1 - side], *number};
      if (is_plain<AddParams>(layer) && *number == 0) return Scaling{layer.inputs[1 - side]};
      if (is_plain<DivParams>(layer) && side == 1) return Scaling{layer.inputs[0], 1 / *number};
    }
    return std::nullopt;
  }
};

/// Finds `softmax(scale * query . key + mask) . value`, with the reshapes, transposes, slices and repeats
/// that only it reads.
class AttentionMatch {
 public:
  /// `weighted_sum` is the second product.
  static std::optional<AttentionMatch> find(Rewriter& rewriter, LayerId weighted_sum) {
    AttentionMatch match(rewriter, weighted_sum);
    if (!match.find_core()) return std::nullopt;
    match.find_operands();
    match.find_results();
    if (!is_valid_scale(std::abs(match.scale_))) return std::nullopt;
    return match;
  }

  LayerId scores() const { return scores_; }
  /// Whether the keys reach the first product transposed, and no Transpose was found that did it.
  bool lacks_key_rows() const { return operands_[AttentionLayout::key_slot].is_transposed; }

  /// ONNX spells a projection as a product and an Add, which must be one dense layer before three can be
  /// joined.
  void make_projections_dense() const {
    const auto run_on = [&](auto pass, Value value) {
      if (layer(value.layer).operation && !is_hosted(layer(value.layer))) pass(*rewriter_, value.layer);
    };
    for (const Operand& operand : operands_) {
      run_on(pack_constant_product, operand.source);
      if (!layer(operand.source.layer).get_if<AddParams>()) continue;
      for (const int side : {0, 1}) run_on(pack_constant_product, layer(operand.source.layer).inputs[side]);
      run_on(absorb_affine_output, operand.source);
    }
  }

  /// Has one layer compute the query, the key and the value, where three do so from one input.
  bool join_operands() const {
    std::vector<Value> sources;
    for (const Operand& operand : operands_) {
      if (rewriter_->is_read_only_by(operand.source, members_)) sources.push_back(operand.source);
    }
    const GuardedFusion fusion = make_fusion();
    return sources.size() == operands_.size() && fusion.propose(chooser(fusion)) &&
           join_projections(*rewriter_, sources);
  }

  void fuse() const {
    GuardedFusion fusion = make_fusion();
    fusion.apply(chooser(fusion));
  }

 private:
  struct Operand {
    Value source{};
    /// The values after the source, from the one that the product reads back.
    std::vector<Value> chain{};
    /// Whether the elements of a head's row lie along the source's last axis but one.
    bool is_transposed = false;
  };

  AttentionMatch(Rewriter& rewriter, LayerId weighted_sum)
      : rewriter_(&rewriter), weighted_sum_(weighted_sum), members_{weighted_sum} {}

  const Layer& layer(LayerId id) const { return rewriter_->layer(id); }

  static bool is_product(const Layer& layer) {
    const auto* const product = layer.get_if<BatchMatMulParams>();
    return product != nullptr && !product->transpose_left && is_float(layer.outputs[0].type);
  }

  /// Takes in the layer that gives a value, if nothing else reads that.
  const Layer* claim(Value value) {
    if (!rewriter_->has_one_reader(value) || !layer(value.layer).operation) return nullptr;
    members_.push_back(value.layer);
    return &layer(value.layer);
  }

  /// PyTorch exports `where(isnan(weights), 0, weights)`, so that a query which sees no key gives zeros, as
  /// it does in an `Attention`.
  const Layer* claim_before_nan_guard(const Layer& select) {
    const Value weights = select.inputs[2];
    const Layer* const test = claim(select.inputs[0]);
    const auto* const comparison = test != nullptr ? test->get_if<ComparisonParams>() : nullptr;
    if (comparison == nullptr || comparison->kind != ComparisonKind::not_equal ||
        test->inputs != std::vector{weights, weights} ||
        constant_number(*rewriter_, select.inputs[1]) != 0.0F ||
        !rewriter_->is_read_only_by(weights, members_))
      return nullptr;
    members_.push_back(weights.layer);
    return &layer(weights.layer);
  }

  bool find_core() {
    if (!is_product(layer(weighted_sum_))) return false;
    const Layer* found = claim(layer(weighted_sum_).inputs[0]);
    while (found != nullptr && is_reshape(*found)) found = claim(found->inputs[0]);
    if (found != nullptr && found->get_if<SelectParams>()) found = claim_before_nan_guard(*found);
    if (found == nullptr || !found->get_if<SoftmaxParams>()) return false;
    softmax_ = members_.back();
    scale_ = found->get_if<SoftmaxParams>()->beta;
    return find_scores(found->inputs[0]);
  }

  /// Walks back from the softmax to the first product.
  bool find_scores(Value value) {
    const Layer* found = claim(value);
    while (found != nullptr && !is_product(*found)) {
      const std::optional<Scaling> scaling = Scaling::of(*rewriter_, *found);
      if (!scaling) return find_mask(*found);
      scale_ *= scaling->factor;
      found = claim(scaling->input);
    }
    scores_ = members_.back();
    return found != nullptr;
  }

  /// The mask comes after any scale, and there is only one.
  bool find_mask(const Layer& masking) {
    const bool selects = masking.get_if<SelectParams>() != nullptr;
    if (masking_ || scale_ != 1 || !(selects || is_plain<AddParams>(masking))) return false;
    masking_ = members_.back();
    const int first = selects ? 1 : 0;
    for (const int side : {0, 1}) {
      const Value other = masking.inputs[first + 1 - side];
      const std::optional<float> filler = constant_number(*rewriter_, other);
      if (selects && !filler) continue;
      AttentionMatch attempt = *this;
      if (!attempt.find_scores(masking.inputs[first + side])) continue;
      *this = attempt;
      mask_ = selects ? masking.inputs[0] : other;
      mask_hides_ = selects && side == 1;
      if (selects) masked_score_ = *filler;
      return true;
    }
    return false;
  }

  /// The three operands may share layers, which can be taken in only once all of their readers are.
  void find_operands() {
    const auto transposes = [&](LayerId product) {
      return layer(product).get_if<BatchMatMulParams>()->transpose_right;
    };
    operands_ = {Operand{layer(scores_).inputs[0]},
                 Operand{layer(scores_).inputs[1], {}, !transposes(scores_)},
                 Operand{layer(weighted_sum_).inputs[1], {}, transposes(weighted_sum_)}};
    for (bool is_growing = true; is_growing;) {
      is_growing = false;
      for (int slot = 0; slot < std::ssize(operands_); ++slot) is_growing = extend(slot) || is_growing;
    }
  }

  /// Moves an operand's source back by one layer, if the rows of its heads then stay contiguous.
  bool extend(int slot) {
    constexpr std::size_t longest_chain = 16;
    Operand& operand = operands_[slot];
    const LayerId id = operand.source.layer;
    const Layer& found = layer(id);
    if (!found.operation || is_hosted(found) || found.facts.is_guessed ||
        operand.chain.size() == longest_chain)
      return false;
    for (int output = 0; output < std::ssize(found.outputs); ++output) {
      if (!rewriter_->is_read_only_by({id, output}, members_)) return false;
    }
    const std::vector<int> axes = source_axes(found);
    const std::optional<Scaling> scaling = Scaling::of(*rewriter_, found);
    if (!axes.empty()) {
      const int rank = static_cast<int>(axes.size());
      if (rank < 2 || axes[rank - (operand.is_transposed ? 2 : 1)] != rank - 1) return false;
      operand.is_transposed = false;
    } else if (scaling) {
      if (slot == AttentionLayout::value_slot && scaling->factor != 1) return false;
      scale_ *= scaling->factor;
    } else if (!is_any_of<SliceParams, StridedSliceParams, SplitterParams, TileParams>(found)) {
      return false;
    }
    members_.push_back(id);
    operand.chain.push_back(std::exchange(operand.source, scaling ? scaling->input : found.inputs[0]));
    return true;
  }

  /// Takes in the layers up to the last Transpose that puts the heads of a step side by side again.
  void find_results() {
    std::vector<LayerId> passed;
    for (Value value{weighted_sum_}; const std::optional<LayerId> reader = rewriter_->sole_reader(value);) {
      const Layer& found = layer(*reader);
      const std::vector<int> axes = source_axes(found);
      const bool keeps_rows = !axes.empty() && axes.back() == std::ssize(axes) - 1;
      if ((!keeps_rows && !is_reshape(found)) || found.inputs[0] != value || found.facts.is_guessed) break;
      passed.push_back(*reader);
      if (keeps_rows) results_ = passed;
      value = {*reader};
    }
    members_.insert(members_.end(), results_.begin(), results_.end());
  }

  GuardedFusion make_fusion() const {
    std::vector<Value> inputs;
    for (const Operand& operand : operands_) inputs.push_back(operand.source);
    if (masking_) inputs.push_back(mask_);
    return {*rewriter_, members_, results_.empty() ? weighted_sum_ : results_.back(), inputs};
  }

  GuardedFusion::Choose chooser(const GuardedFusion& fusion) const {
    AttentionRoles roles{.params = {.scale = scale_, .masked_score = masked_score_},
                         .scores = fusion.member(scores_),
                         .mask_hides = mask_hides_,
                         .softmax = fusion.member(softmax_),
                         .weighted_sum = fusion.member(weighted_sum_)};
    if (masking_) roles.masking = fusion.member(*masking_);
    for (std::size_t slot = 0; slot < operands_.size(); ++slot) {
      const std::vector<Value>& chain = operands_[slot].chain;
      for (auto link = chain.rbegin(); link != chain.rend(); ++link)
        roles.operands[slot].push_back({fusion.member(link->layer), link->slot});
    }
    for (const LayerId id : results_) roles.results.push_back(fusion.member(id));
    return [roles](const SequenceParams& sequence) { return AttentionPlanner::plan(roles, sequence); };
  }

  Rewriter* rewriter_;
  LayerId weighted_sum_;
  LayerId softmax_ = -1;
  LayerId scores_ = -1;
  std::optional<LayerId> masking_;
  Value mask_;
  bool mask_hides_ = false;
  float masked_score_ = AttentionParams{}.masked_score;
  float scale_ = 1;
  std::array<Operand, 3> operands_;
  std::vector<LayerId> results_;
  std::vector<LayerId> members_;
};

/// PyTorch scales the keys after it has transposed them, by a factor that it computes from their shape. This
/// transposes them back, so that their rows are contiguous. The two transpositions later cancel.
inline bool restore_key_rows(Rewriter& rewriter, LayerId scores) {
  const Layer& product = rewriter.layer(scores);
  const Value keys = product.inputs[1];
  const Layer& scaling = rewriter.producer(keys);
  if (product.get_if<BatchMatMulParams>()->transpose_right || !is_plain<MulParams>(scaling)) return false;
  std::vector<int> axes = source_axes(rewriter.producer(scaling.inputs[0]));
  const bool is_one_factor = rewriter.graph().info(scaling.inputs[1]).shape.size() == 1;
  if (std::ssize(axes) != scaling.outputs[0].shape.rank() || !is_one_factor) return false;
  std::sort(axes.begin(), axes.end());
  std::iter_swap(axes.end() - 1, axes.end() - 2);
  const Value rows = rewriter.graph().add(TransposeParams{axes}, keys);
  const bool is_done = rewriter.backend_of(rows.layer) == rewriter.backend_of(scores) &&
                       rewriter.rewrite(scores, BatchMatMulParams{.transpose_right = true},
                                        {product.inputs[0], rows}, {scores});
  rewriter.erase_if_unread(rows.layer);
  return is_done;
}

/// Makes an `Attention` of its spelled-out form. It reads the heads where they lie, so that the copies which
/// arrange them go too.
inline void fuse_attention(Rewriter& rewriter, LayerId id) {
  std::optional<AttentionMatch> match = AttentionMatch::find(rewriter, id);
  if (match && match->lacks_key_rows() && restore_key_rows(rewriter, match->scores()))
    match = AttentionMatch::find(rewriter, id);
  if (match) match->make_projections_dense();
  if (match && match->join_operands()) match = AttentionMatch::find(rewriter, id);
  if (match) match->fuse();
}

}  // namespace weft::inline v1::detail
