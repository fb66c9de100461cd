#pragma once

// The operators that fold axes.

#include <array>
#include <string_view>

#include "weft/detail/import/onnx/node.hpp"

namespace weft::inline v1::detail::onnx {

/// Folds a tensor over the axes that a node names.
inline Term fold_axes(const Node& node, ReduceKind kind, const Term& x, bool keep_dims) {
  if (x.type() == DataType::boolean) kind = kind == ReduceKind::max ? ReduceKind::any : ReduceKind::all;
  const Term axes = node.list(1, "axes");
  const Index count = axes.shape().size();
  if (count == 0 && node.flag("noop_with_empty_axes")) return x;
  if (axes.is_constant())
    return reduce(kind, x, Sizes{.values = std::array{axes.layer().view()}}.integers(0), keep_dims);
  // Axes that are data may turn out to be none. One more axis leaves something to fold even then.
  const auto set = [rank = x.rank(), count, keep_dims, noop = node.flag("noop_with_empty_axes")](
                       ReduceParams& params, const Sizes& sizes) {
    params.axes = keep_dims ? sizes.integers(0) : sizes.integers(0, count);
    for (int& axis : params.axes) axis = Checker{"Reduce"}.axis(axis, rank);
    if (noop || !params.axes.empty()) params.axes.push_back(rank);
  };
  const int folded = count == 0 ? x.rank() : static_cast<int>(std::min<Index>(count, x.rank()));
  const TensorInfo hint{x.type(), ones(keep_dims ? x.rank() + 1 : x.rank() - folded)};
  const Term result = node.site().add(from_values(ReduceParams{kind, {}, keep_dims}, 1, set),
                                      {unsqueeze(x, std::vector{-1}), axes}, {}, {&hint, 1})[0];
  return keep_dims ? squeeze_axes(result, {-1}) : result;
}

inline Term fold_axes(const Node& node, ReduceKind kind, const Term& x) {
  return fold_axes(node, kind, x, node.flag("keepdims", true));
}

/// Integers take a step that only floats have as floats, and are then rounded toward zero.
inline Term in_floats(const Term& x, Step step) { return cast(step(cast(x, DataType::float32)), x.type()); }

template <ReduceKind Kind>
Terms convert_reduce(const Node& node) {
  return fold_axes(node, Kind, node[0]);
}

inline Terms convert_reduce_l1(const Node& node) {
  return fold_axes(node, ReduceKind::sum, absolute(node[0]));
}

inline Terms convert_reduce_sum_square(const Node& node) {
  const Term x = node[0];
  return fold_axes(node, ReduceKind::sum, x * x);
}

inline Terms convert_reduce_l2(const Node& node) {
  return in_floats(node[0],
                   [&](const Term& x) { return square_root(fold_axes(node, ReduceKind::sum, x * x)); });
}

inline Terms convert_reduce_log_sum(const Node& node) {
  return in_floats(node[0],
                   [&](const Term& x) { return fold_axes(node, ReduceKind::sum, x).apply(LogParams{}); });
}

/// The largest element, if it is finite, is taken out first so that no power overflows.
inline Terms convert_reduce_log_sum_exp(const Node& node) {
  return in_floats(node[0], [&](const Term& x) {
    const Term largest = fold_axes(node, ReduceKind::max, x, true);
    const Term shift = select(absolute(largest) < infinity, largest, 0);
    const Term result = fold_axes(node, ReduceKind::sum, exponential(x - shift)).apply(LogParams{});
    return result + reshape_like(shift, result);
  });
}

inline Terms convert_cum_sum(const Node& node) {
  const auto set = [](CumSumParams& params, const Sizes& sizes) { params.axis = sizes.integer(0); };
  return node[0].apply(from_values(CumSumParams{0, node.flag("exclusive"), node.flag("reverse")}, 1, set),
                       node[1]);
}

inline constexpr std::string_view reduce_attributes = "axes keepdims noop_with_empty_axes";

inline constexpr auto reduction_converters = std::to_array<Converter>({
    {"CumSum", convert_cum_sum, "exclusive reverse", Domain::wide},
    {"ReduceL1", convert_reduce_l1, reduce_attributes},
    {"ReduceL2", convert_reduce_l2, reduce_attributes},
    {"ReduceLogSum", convert_reduce_log_sum, reduce_attributes},
    {"ReduceLogSumExp", convert_reduce_log_sum_exp, reduce_attributes},
    {"ReduceMax", convert_reduce<ReduceKind::max>, reduce_attributes, Domain::stored},
    {"ReduceMean", convert_reduce<ReduceKind::mean>, reduce_attributes},
    {"ReduceMin", convert_reduce<ReduceKind::min>, reduce_attributes, Domain::stored},
    {"ReduceProd", convert_reduce<ReduceKind::prod>, reduce_attributes},
    {"ReduceSum", convert_reduce<ReduceKind::sum>, reduce_attributes},
    {"ReduceSumSquare", convert_reduce_sum_square, reduce_attributes, Domain::wide},
});

}  // namespace weft::inline v1::detail::onnx
