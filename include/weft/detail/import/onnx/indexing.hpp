#pragma once

// The operators that read or write at indices which are data.

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "weft/detail/import/onnx/node.hpp"

namespace weft::inline v1::detail::onnx {

/// Counts from the front indices that may count from the back. `lengths` is called only if some may.
inline Term from_front(const Term& indices, FunctionRef<Term()> lengths) {
  if (indices.is_constant()) {
    const std::vector<Index> values = centered_values<Index>(indices.layer().view());
    if (std::all_of(values.begin(), values.end(), [](Index index) { return index >= 0; })) return indices;
  }
  return select(indices < 0, indices + cast(lengths(), indices.type()), indices);
}

inline Term along(const Term& x, int axis, const Term& indices) {
  return from_front(indices, [&] { return extent(x, axis); });
}

inline Terms convert_gather(const Node& node) {
  const int axis = node.integer("axis", 0);
  return gather(node.moved(0), along(node.moved(0), axis, node[1]), axis);
}

/// The row-major positions in `x` of the elements that indices name, which stand for their own coordinates on
/// one axis.
inline Term element_positions(const Term& x, const Term& indices, int axis) {
  require_rank(indices, x.rank(), x.rank());
  axis = x.axis(axis);
  // Looking an index up among the offsets of the axis also checks it.
  const Term offsets = planned(DataType::int64, 1, x, {}, [axis](const Sizes& sizes) {
    const Shape& shape = sizes.inputs[0].shape;
    return tabulate<Index>({shape[axis]}, [stride = dense_strides(shape)[axis]](const Coordinates& at) {
      return at[0] * stride;
    });
  });
  const Term starts = planned(DataType::int64, x.rank(), {x, indices}, {}, [axis](const Sizes& sizes) {
    const Shape& shape = sizes.inputs[0].shape;
    Shape lines = sizes.inputs[1].shape;
    lines[axis] = 1;
    for (int other = 0; other < shape.rank(); ++other)
      require(other == axis || lines[other] <= shape[other], "the indices have the shape ",
              sizes.inputs[1].shape, ", expected one within ", shape);
    return tabulate<Index>(lines, [&](const Coordinates& at) { return offset_of(shape, at); });
  });
  return gather(offsets, along(x, axis, indices)) + starts;
}

inline Term flat(const Term& x) { return merge_axes(x, 0, x.rank()); }

inline Term gather_elements(const Term& x, const Term& indices, int axis) {
  return gather(flat(x), element_positions(x, indices, axis));
}

inline Terms convert_gather_elements(const Node& node) {
  return gather_elements(node[0], node[1], node.integer("axis", 0));
}

/// The number of axes that each row of indices addresses, from `first` on.
inline int index_depth(const Term& x, const Term& indices, int first) {
  require_rank(indices, first + 1);
  const Index depth = indices.shape().back();
  require(first + depth <= x.rank(), "the indices have the shape ", indices.shape(),
          ", expected rows that address ", x.shape());
  return static_cast<int>(depth);
}

/// The rows of indices, counted from the front. Their length decides ranks, so a run with another is refused.
inline Term index_rows(const Term& x, const Term& indices, int first) {
  const int depth = index_depth(x, indices, first);
  const Term checked = reshape(indices, indices.rank(), {}, [depth](std::span<const Shape> shapes) {
    require(shapes[0].back() == depth, "the model was read for rows of ", depth,
            " indices here, and cannot take ", shapes[0]);
    return shapes[0];
  });
  return from_front(checked, [&] { return slice(shape_list(x), {.begin = first, .end = first + depth}); });
}

inline Terms convert_gather_nd(const Node& node) {
  const Term x = node[0];
  const int batch_dims = node.integer("batch_dims", 0);
  require(batch_dims >= 0 && batch_dims < Shape::max_rank, "batch_dims is ", batch_dims);
  const Term rows = index_rows(x, node[1], batch_dims);
  if (batch_dims == 0) return x.apply(GatherNdParams{}, rows);
  const Term batches = planned(DataType::int64, rows.rank(), rows, {}, [batch_dims](const Sizes& sizes) {
    Shape shape = sizes.inputs[0].shape;
    shape[shape.rank() - 1] = batch_dims;
    return tabulate<Index>(shape, [&](const Coordinates& at) { return at[at[shape.rank() - 1]]; });
  });
  return x.apply(GatherNdParams{}, concat({batches, cast(rows, DataType::int64)}, -1));
}

/// Combines the slices [picks, ...] of `updates` with those of `x` that the rows [picks, depth] name.
inline Term scatter(const Node& node, const Term& x, const Term& rows, int depth, const Term& updates) {
  enum Reduction { none, add, mul, min, max, mean };
  const auto reduction = node.choice<Reduction>("reduction", {"none", "add", "mul", "min", "max", "mean"});
  const auto fold = [&](ReduceKind kind, const Term& slices) {
    const auto set = [depth](ScatterNdParams& params, const Sizes& sizes) {
      params.shape = sizes.integers(0);
      params.shape.resize(depth);
    };
    const TensorInfo hint{slices.type(), splice(x.shape(), depth + slices.rank() - 1, x.rank(), {})};
    return node.site().add(from_values(ScatterNdParams{.kind = kind}, 1, set), {slices, rows, shape_list(x)},
                           {}, {&hint, 1})[0];
  };
  if (reduction == add) return x + fold(ReduceKind::sum, updates);
  if (reduction == mul) return x * fold(ReduceKind::prod, updates);
  const std::vector<int> slice_axes = axes_between(depth, x.rank());
  const Term picks = positions(rows, 0);
  if (reduction == mean) {
    const Term counts = fold(ReduceKind::sum, filled(shape_list(picks), 1, x.type()));
    return combine(is_float(x.type()) ? Operation(DivParams{}) : Operation(FloorDivParams{}),
                   x + fold(ReduceKind::sum, updates), unsqueeze(counts + 1, slice_axes));
  }
  // The last pick that names each slice, or a negative number.
  const Term last = fold(ReduceKind::max, picks);
  const Term is_named = unsqueeze(last >= 0, slice_axes);
  if (reduction == min) return select(is_named, minimum(x, fold(ReduceKind::min, updates)), x);
  if (reduction == max) return select(is_named, maximum(x, fold(ReduceKind::max, updates)), x);
  // One more slice leaves something to read even if there are no picks.
  Margins one_more{.after = std::vector(updates.rank(), 0)};
  one_more.after[0] = 1;
  return select(is_named, gather(updates.apply(PadParams{one_more}), maximum(last, 0)), x);
}

inline Terms convert_scatter_nd(const Node& node) {
  const Term x = node[0];
  const int depth = index_depth(x, node[1], 0);
  const int pick_rank = node[1].rank() - 1;
  require_rank(node[2], pick_rank + x.rank() - depth, pick_rank + x.rank() - depth);
  return scatter(node, x, merge_axes(index_rows(x, node[1], 0), 0, pick_rank), depth,
                 merge_axes(node[2], 0, pick_rank));
}

inline Terms convert_scatter_elements(const Node& node) {
  const Term x = node[0];
  const Term rows = along_axis(flat(element_positions(x, node[1], node.integer("axis", 0))), 0, 2);
  return reshape_like(scatter(node, flat(x), rows, 1, flat(node[2])), x);
}

inline Terms convert_one_hot(const Node& node) {
  const Term depth = reshape(cast(node[1], DataType::int64), {});
  const Term given = cast(node[0], DataType::int64);
  const Term indices = unsqueeze(node.opset() < 11 ? given : from_front(given, [&] { return depth; }),
                                 std::vector{node.integer("axis", -1)});
  const Term classes = planned(DataType::int64, 1, depth, depth, [](const Sizes& sizes) {
    return tabulate<Index>({sizes.integer(0)}, [](const Coordinates& at) { return at[0]; });
  });
  const Term is_hot =
      equal(indices, along_axis(classes, indices.axis(node.integer("axis", -1)), indices.rank()));
  return select(is_hot, pick(node[2], 0, 1), pick(node[2], 0, 0));
}

inline Terms convert_compress(const Node& node) {
  const Term kept = flat(nonzero_rows(flat(node[1])));
  return node.attribute("axis") != nullptr ? gather(node[0], kept, node.integer("axis"))
                                           : gather(flat(node[0]), kept);
}

inline constexpr auto indexing_converters = std::to_array<Converter>({
    {"Compress", convert_compress, "axis", Domain::stored},
    {"Gather", convert_gather, "axis", Domain::stored},
    {"GatherElements", convert_gather_elements, "axis", Domain::stored},
    {"GatherND", convert_gather_nd, "batch_dims", Domain::stored},
    {"OneHot", convert_one_hot, "axis", Domain::stored},
    {"Scatter", convert_scatter_elements, "axis", Domain::wide},
    {"ScatterElements", convert_scatter_elements, "axis reduction", Domain::wide},
    {"ScatterND", convert_scatter_nd, "reduction", Domain::wide},
});

}  // namespace weft::inline v1::detail::onnx
