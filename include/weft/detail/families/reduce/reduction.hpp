#pragma once

#include <algorithm>
#include <bitset>
#include <cstdint>
#include <vector>

#include "weft/detail/families/reduce/fold.hpp"
#include "weft/detail/operator/functor.hpp"
#include "weft/ops/common/reduction.hpp"

namespace weft::inline v1::detail {

using AxisSet = std::bitset<Shape::max_rank>;

constexpr Fold fold_of(ReduceKind kind) {
  constexpr std::array folds{Fold::sum, Fold::sum, Fold::product, Fold::min, Fold::max, Fold::min, Fold::max};
  return folds[static_cast<std::size_t>(kind)];
}

/// A reduction with its neighbouring axes merged. Output `o` folds the box `reduced` from the input element
/// `kept.offset(o)` on. The innermost stretch of one of the two boxes has the stride 1.
struct Reduction {
  Box kept;
  Box reduced;
  Fold fold = Fold::sum;
  bool average = false;

  static Reduction of(ReduceKind kind, const Shape& shape, AxisSet axes) {
    return {runs(shape, ~axes), runs(shape, axes), fold_of(kind), kind == ReduceKind::mean};
  }

  float weight() const { return average ? mean_weight(reduced.size()) : 1; }

  /// Six axes make at most three stretches, since any two stretches have another axis between them.
  static Box runs(const Shape& shape, AxisSet axes) {
    Box box{.strides = {1, 1, 1}};
    std::size_t stretch = box.counts.size();
    bool continues = false;
    for (int axis = shape.rank() - 1; axis >= 0; --axis) {
      if (shape[axis] == 1) continue;
      if (axes[axis] && !continues) box.strides[--stretch] = shape.size(axis + 1, shape.rank());
      if (axes[axis]) box.counts[stretch] *= shape[axis];
      continues = axes[axis];
    }
    return box;
  }
};

/// Plain int32 is folded as int64. Products wrap, which makes them the same in any order.
constexpr Index combine_integers(Fold fold, Index left, Index right) {
  switch (fold) {
    case Fold::product: return static_cast<std::uint32_t>(left) * static_cast<std::uint32_t>(right);
    case Fold::min: return std::min(left, right);
    case Fold::max: return std::max(left, right);
    default: return left + right;
  }
}

constexpr Index integer_identity(Fold fold) {
  if (fold == Fold::min) return range_of<std::int32_t>.max;
  if (fold == Fold::max) return range_of<std::int32_t>.min;
  return fold == Fold::product ? 1 : 0;
}

/// A sum wraps. A mean does not, and is rounded towards zero.
inline std::int32_t integer_result(const Reduction& reduction, Index folded) {
  return static_cast<std::int32_t>(reduction.average ? folded / std::max<Index>(reduction.reduced.size(), 1)
                                                     : folded);
}

inline void reference_reduction(const Reduction& reduction, const AnyConstView& input,
                                const AnyView& output) {
  const std::vector<double> terms = centered_values<double>(input);
  const FoldArithmetic arithmetic(reduction.fold, input.info(), output.info());
  for (Index position = 0; position < reduction.kept.size(); ++position) {
    const double* first = terms.data() + (terms.empty() ? 0 : reduction.kept.offset(position));
    if (input.type() != DataType::int32) {
      const float folded = fold_terms(arithmetic, first, reduction.reduced);
      store_steps(output, position, arithmetic.steps(folded, reduction.weight()));
      continue;
    }
    Index folded = integer_identity(reduction.fold);
    for (Index index = 0; index < reduction.reduced.size(); ++index)
      folded = combine_integers(reduction.fold, folded,
                                static_cast<Index>(first[reduction.reduced.offset(index)]));
    store_integer(output, position, integer_result(reduction, folded));
  }
}

/// The definition of Mean and of Reduce. The operator adds `Types` and `kind(params)`.
template <class Params, Name Title>
struct ReductionDefinition : Defaults<Title> {
  using Defaults<Title>::require;

  static AxisSet reduced_axes(const Params& params, int rank) {
    AxisSet axes;
    for (const int axis : params.axes) axes.set(require.axis(axis, rank));
    return params.axes.empty() ? ~axes : axes;
  }

  static Reduction reduction(const Params& params, const Shape& input) {
    return Reduction::of(Definition<Params>::kind(params), input, reduced_axes(params, input.rank()));
  }

  static Shape output_shape(const Params& params, const Operands& operands) {
    const Shape& input = operands.inputs[0].shape;
    const AxisSet axes = reduced_axes(params, input.rank());
    Shape output;
    for (int axis = 0; axis < input.rank(); ++axis) {
      if (!axes[axis] || params.keep_dims) output.push_back(axes[axis] ? 1 : input[axis]);
    }
    return output;
  }

  static void check_types(const Params& params, const Operands& operands, Infos outputs) {
    Defaults<Title>::check_types(params, operands, outputs);
    for (const TensorInfo* tensor : {operands.inputs.data(), outputs.data()}) {
      require(tensor->type != DataType::int32 || !tensor->quantization.is_quantized(), "an int32 tensor has ",
              tensor->quantization, ", expected plain integers");
    }
  }

  static void reference(const Params& params, const ReferenceCall& call) {
    reference_reduction(reduction(params, call.inputs[0].shape()), call.inputs[0], call.outputs[0]);
  }
};

/// Mean or Reduce.
template <class Params>
concept ReductionParams = requires(const Params& params, const Shape& shape) {
  Definition<Params>::reduction(params, shape);
};

}  // namespace weft::inline v1::detail
