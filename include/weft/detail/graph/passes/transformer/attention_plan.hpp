#pragma once

// The part of the fusion of an attention that depends on shapes, and so runs again for each plan.

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "weft/detail/graph/passes/transformer/matching.hpp"
#include "weft/detail/graph/passes/transformer/strided_view.hpp"
#include "weft/ops/attention.hpp"
#include "weft/ops/batch_matmul.hpp"
#include "weft/ops/softmax.hpp"

namespace weft::inline v1::detail {

/// The parts that the members of a sequence play in an attention. Each is a member's position.
struct AttentionRoles {
  /// An output of a member.
  struct Link {
    int member = 0;
    int output = 0;
  };

  AttentionParams params{};
  /// What the query, the key and the value go through on their way to the products.
  std::array<std::vector<Link>, 3> operands{};
  int scores = 0;
  /// The Add or the Select, if there is a mask.
  std::optional<int> masking{};
  bool mask_hides = false;
  int softmax = 0;
  int weighted_sum = 0;
  /// What the result goes through.
  std::vector<int> results{};
};

/// Works out the strides with which an `Attention` does what the members of a sequence do.
class AttentionPlanner {
 public:
  /// Gives nothing if the shapes make something else of the members, or if the strides do not suit the
  /// kernels.
  static std::optional<Operation> plan(const AttentionRoles& roles, const SequenceParams& sequence) {
    AttentionPlanner planner(roles, sequence);
    if (!planner.keeps_rows() || !planner.place_rows() || !planner.place_heads()) return std::nullopt;
    AttentionParams params = roles.params;
    params.layout = std::make_shared<const AttentionLayout>(planner.layout_);
    return params;
  }

 private:
  /// A tensor as matrices, and the place in the layout for their strides.
  struct Matrices {
    StridedView view;
    HeadRows* rows;
  };

  AttentionPlanner(const AttentionRoles& roles, const SequenceParams& sequence)
      : roles_(roles), sequence_(sequence), scores_(sequence.output_shape(roles.scores)) {
    layout_ = {.queries = scores_[scores_.rank() - 2],
               .keys = scores_.back(),
               .size = sequence.input_shape(roles.scores).back(),
               .value_size = sequence.output_shape(roles.weighted_sum).back(),
               .output_shape = sequence.tensors.back().shape,
               .has_mask = roles.masking.has_value(),
               .mask_hides = roles.mask_hides};
  }

  template <class Params>
  const Params& params_of(int member) const {
    return *sequence_.members[member].operation.get_if<Params>();
  }

  /// Whether the scores reach the second product as the same matrices, with a softmax along each row.
  bool keeps_rows() const {
    const Shape& logits = sequence_.output_shape(roles_.softmax);
    const Shape& weights = sequence_.input_shape(roles_.weighted_sum);
    const Shape& sums = sequence_.output_shape(roles_.weighted_sum);
    return scores_.size() > 0 && logits.size() == scores_.size() && logits.back() == layout_.keys &&
           is_last_axis(params_of<SoftmaxParams>(roles_.softmax).axis, logits) &&
           weights.back() == layout_.keys && weights[weights.rank() - 2] == layout_.queries &&
           sums.size(0, sums.rank() - 1) * layout_.keys == scores_.size();
  }

  /// An operand of a product, with a matrix [steps, size] for each of the product's.
  StridedView operand(int slot, int product, int side, Index steps, Index size, bool transposes) const {
    StridedView view(sequence_.tensors[slot].shape);
    for (const AttentionRoles::Link& link : roles_.operands[slot])
      view.follow(sequence_, link.member, link.output);
    Shape shape = sequence_.output_shape(product);
    shape[shape.rank() - 2] = steps;
    shape[shape.rank() - 1] = size;
    view.broadcast(sequence_.input_shape(product, side), shape, transposes);
    return view;
  }

  StridedView result() const {
    StridedView view(sequence_.output_shape(roles_.weighted_sum));
    for (const int member : roles_.results) view.follow(sequence_, member);
    view.invert();
    return view;
  }

  /// Takes the steps and the elements of a row off a view, and returns the stride of those elements.
  Index add_matrices(StridedView view, HeadRows& rows, Index steps, Index size) {
    const Index stride = view.peel(size);
    rows = {.origin = view.origin(), .step_stride = view.peel(steps)};
    matrices_.push_back({std::move(view), &rows});
    return stride;
  }

  bool place_rows() {
    AttentionLayout& at = layout_;
    const auto add_dense = [&](StridedView view, HeadRows& rows, Index steps, Index size) {
      return add_matrices(std::move(view), rows, steps, size) == 1 || size == 1;
    };
    const bool transposes_keys = !params_of<BatchMatMulParams>(roles_.scores).transpose_right;
    const bool transposes_values = params_of<BatchMatMulParams>(roles_.weighted_sum).transpose_right;
    StridedView query = operand(at.query_slot, roles_.scores, 0, at.queries, at.size, false);
    StridedView key = operand(at.key_slot, roles_.scores, 1, at.keys, at.size, transposes_keys);
    StridedView value =
        operand(at.value_slot, roles_.weighted_sum, 1, at.keys, at.value_size, transposes_values);
    if (!add_dense(std::move(query), at.query, at.queries, at.size) ||
        !add_dense(std::move(key), at.key, at.keys, at.size) ||
        !add_dense(std::move(value), at.value, at.keys, at.value_size) ||
        !add_dense(result(), at.output, at.queries, at.value_size))
      return false;
    if (!at.has_mask) return true;
    const Shape& mask = sequence_.tensors[at.mask_slot].shape;
    StridedView view(mask);
    view.broadcast(mask, sequence_.output_shape(*roles_.masking));
    at.mask_stride = add_matrices(std::move(view), at.mask, at.queries, at.keys);
    return at.mask_stride <= 1;
  }

  /// Counts the matrices along up to three axes, on each of which every tensor has one stride.
  bool place_heads() {
    const auto is_shared = [&](int slot) { return matrices_[slot].view.innermost().stride == 0; };
    const bool has_groups = is_shared(AttentionLayout::key_slot) && is_shared(AttentionLayout::value_slot);
    for (int axis = has_groups ? 2 : 1; axis >= 0; --axis) {
      Index& extent = layout_.heads[axis] = matrices_[0].view.innermost().extent;
      for (const Matrices& tensor : matrices_) extent = std::min(extent, tensor.view.innermost().extent);
      for (Matrices& tensor : matrices_) tensor.rows->head_strides[axis] = tensor.view.peel(extent);
    }
    return std::all_of(matrices_.begin(), matrices_.end(), [](const Matrices& tensor) {
      return tensor.view.is_valid() && tensor.view.innermost().extent == 1;
    });
  }

  const AttentionRoles& roles_;
  const SequenceParams& sequence_;
  const Shape& scores_;
  AttentionLayout layout_;
  /// The query, the key, the value, the output and any mask.
  std::vector<Matrices> matrices_;
};

}  // namespace weft::inline v1::detail
