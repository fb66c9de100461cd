#pragma once

#include <algorithm>
#include <bitset>
#include <cstdint>
#include <type_traits>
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

/// The types whose elements are folded as plain integers.
using FoldedIntegers = TypeList<std::int32_t, std::int64_t>;

constexpr bool is_folded_integer(DataType type) { return type == DataType::int32 || type == DataType::int64; }

/// Plain integers of type `T` are folded as int64. Sums and products wrap, which makes them the same in any
/// order.
template <class T>
constexpr Index combine_integers(Fold fold, Index left, Index right) {
  using Factor = std::make_unsigned_t<T>;
  switch (fold) {
    case Fold::product: return static_cast<Index>(static_cast<Factor>(left) * static_cast<Factor>(right));
    case Fold::min: return std::min(left, right);
    case Fold::max: return std::max(left, right);
    default: return static_cast<Index>(static_cast<std::uint64_t>(left) + static_cast<std::uint64_t>(right));
  }
}

template <class T>
constexpr Index integer_identity(Fold fold) {
  if (fold == Fold::min) return range_of<T>.max;
  if (fold == Fold::max) return range_of<T>.min;
  return fold == Fold::product ? 1 : 0;
}

/// A sum wraps to `T`. A mean divides the sum in 64 bits, and is rounded towards zero.
template <class T>
T integer_result(const Reduction& reduction, Index folded) {
  return static_cast<T>(reduction.average ? folded / std::max<Index>(reduction.reduced.size(), 1) : folded);
}

template <class T>
void reference_integer_reduction(const Reduction& reduction, const T* input, T* output) {
  for (Index position = 0; position < reduction.kept.size(); ++position) {
    Index folded = integer_identity<T>(reduction.fold);
    for (Index index = 0; index < reduction.reduced.size(); ++index) {
      const T term = input[reduction.kept.offset(position) + reduction.reduced.offset(index)];
      folded = combine_integers<T>(reduction.fold, folded, term);
    }
    output[position] = integer_result<T>(reduction, folded);
  }
}

inline void reference_reduction(const Reduction& reduction, const AnyConstView& input,
                                const AnyView& output) {
  if (is_folded_integer(input.type())) {
    return visit_type<FoldedIntegers>(input.type(), [&]<class T>(T) {
      reference_integer_reduction(reduction, data_as<T>(input), data_as<T>(output));
    });
  }
  const std::vector<double> terms = centered_values<double>(input);
  const FoldArithmetic arithmetic(reduction.fold, input.info(), output.info());
  for (Index position = 0; position < reduction.kept.size(); ++position) {
    const double* first = terms.data() + (terms.empty() ? 0 : reduction.kept.offset(position));
    const float folded = fold_terms(arithmetic, first, reduction.reduced);
    store_steps(output, position, arithmetic.steps(folded, reduction.weight()));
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
      require(!is_folded_integer(tensor->type) || !tensor->quantization.is_quantized(), "an ", tensor->type,
              " tensor has ", tensor->quantization, ", expected plain integers");
    }
  }

  static MovedOutputs move_axes(Params& params, const AxisMap& map) {
    const AxisMap remaining = params.axes.empty() ? AxisMap{} : map.without(params.axes);
    for (int& axis : params.axes) axis = map.moved_axis(axis);
    return params.keep_dims ? map : remaining;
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
