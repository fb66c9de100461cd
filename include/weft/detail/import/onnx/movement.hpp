#pragma once

// Steps that move elements, or that follow from shapes. They hold for any size of a free dimension.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "weft/detail/graph/axis_moves.hpp"
#include "weft/detail/import/common/shape_operations.hpp"
#include "weft/detail/import/onnx/term.hpp"

namespace weft::inline v1::detail::onnx {

/// The numbers from `first` up to, and without, `last`.
inline std::vector<int> axes_between(int first, int last) {
  std::vector<int> axes(std::max(last - first, 0));
  std::iota(axes.begin(), axes.end(), first);
  return axes;
}

inline std::vector<Index> widened(const std::vector<int>& values) { return {values.begin(), values.end()}; }

inline void require_rank(const Term& x, int least, int most = Shape::max_rank) {
  require(x.rank() >= least && x.rank() <= most, "an input has the shape ", x.shape(),
          ", expected a rank from ", least, " to ", most);
}

inline void require_room(Index rank) {
  require<Unsupported>(rank <= Shape::max_rank, "a tensor would have rank ", rank, ", expected at most ",
                       Shape::max_rank);
}

inline Term shape_list(const Term& x) {
  return {x.site(), x.site().builder.shape_of(x.value(), DataType::int64)};
}

/// A tensor that `make` works out whenever a run is planned, from the shapes of `models` and the elements of
/// `sizes`.
inline Term planned(DataType type, int rank, const Terms& models, const Terms& sizes,
                    const std::function<AnyTensor(const Sizes&)>& make) {
  const TensorInfo example{type, ones(rank)};
  return models[0].site().add(planned_value(example, false, static_cast<int>(sizes.size()), make),
                              models.then(sizes), {{type}}, {&example, 1})[0];
}

/// Tables are made as a model is read, so a few bytes of a file must not ask for gigabytes of them.
inline const Shape& table_shape(const Shape& shape) {
  constexpr Index most_entries = 1 << 26;
  require<ResourceError>(within_limits(shape).size() <= most_entries,
                         "a table of indices or of weights has the shape ", shape, ", past the limit of ",
                         most_entries, " entries");
  return shape;
}

/// A tensor of what `element` gives for each position.
template <class T>
AnyTensor tabulate(const Shape& shape, FunctionRef<T(const Coordinates&)> element) {
  Tensor<T> table(table_shape(shape));
  for (Index position = 0; T & entry : table) entry = element(coordinates_of(shape, position++));
  return table;
}

/// The positions along an axis, as a list of int64.
inline Term positions(const Term& x, int axis) {
  return planned(DataType::int64, 1, x, {}, [axis = x.axis(axis)](const Sizes& sizes) {
    return tabulate<Index>({sizes.inputs[0].shape[axis]}, [](const Coordinates& at) { return at[0]; });
  });
}

inline Term reshape(const Term& x, std::vector<int> shape) {
  return x.apply(ReshapeParams{std::move(shape)});
}

/// Gives a shape from those of a tensor and then of its models.
using ShapeRule = std::function<Shape(std::span<const Shape>)>;

inline Term reshape(const Term& x, int rank, const Terms& models, const ShapeRule& rule) {
  require_room(rank);
  Terms lists;
  for (const Term& model : models) lists.push_back(shape_list(model));
  const auto set = [rule](ReshapeParams& params, const Sizes& sizes) {
    std::vector<Shape> shapes{sizes.inputs[0].shape};
    for (std::size_t index = 0; index < sizes.values.size(); ++index)
      shapes.emplace_back(sizes.integers(index));
    params.shape = dimensions(rule(shapes));
  };
  return x.apply(with_sizes(reshape_to_rank(rank), static_cast<int>(lists.size()), set), lists);
}

inline Term reshape_like(const Term& x, const Term& model) {
  return reshape(x, model.rank(), model, [](std::span<const Shape> shapes) { return shapes[1]; });
}

/// A shape with its axes from `first` up to, and without, `last` replaced by others.
inline Shape splice(const Shape& shape, int first, int last, const Shape& middle) {
  Shape result(std::span(shape.begin(), first));
  for (const Index extent : middle) result.push_back(extent);
  for (int axis = last; axis < shape.rank(); ++axis) result.push_back(shape[axis]);
  return result;
}

/// Makes one axis of those from `first` up to, and without, `last`.
inline Term merge_axes(const Term& x, int first, int last) {
  if (last == first + 1) return x;
  return reshape(x, x.rank() - (last - first) + 1, {}, [=](std::span<const Shape> shapes) {
    return splice(shapes[0], first, last, {shapes[0].size(first, last)});
  });
}

/// Makes two axes of one, of which the first has this extent.
inline Term split_axis(const Term& x, int axis, Index outer) {
  require(outer > 0, "an axis is split into ", outer, " parts, expected at least 1");
  return reshape(x, x.rank() + 1, {}, [axis = x.axis(axis), outer](std::span<const Shape> shapes) {
    return splice(shapes[0], axis, axis + 1, {outer, shapes[0][axis] / outer});
  });
}

/// The axes count in the result.
inline Term unsqueeze(const Term& x, const Term& axes) {
  const Index count = axes.shape().size();
  require_room(x.rank() + count);
  const auto set = [count](ReshapeParams& params, const Sizes& sizes) {
    params.shape = unsqueezed(sizes.inputs[0].shape, sizes.integers(0, count));
  };
  return x.apply(with_sizes(reshape_to_rank(x.rank() + count), 1, set), axes);
}

inline Term unsqueeze(const Term& x, const std::vector<int>& axes) {
  return axes.empty() ? x : unsqueeze(x, x.site().list(widened(axes)));
}

inline Term squeeze_axes(const Term& x, const std::vector<int>& axes) {
  if (axes.empty()) return x;
  // An example may have more than one element on such an axis, and then still tells the other extents.
  Shape kept = x.shape();
  for (const int axis : axes) kept[x.axis(axis)] = 1;
  const TensorInfo hint{x.type(), Shape(squeezed(kept, axes))};
  return x.site().add(squeeze(x.rank(), axes), x, {}, {&hint, 1})[0];
}

/// A list with one entry for each index of an axis, in a shape that broadcasts along that axis.
inline Term along_axis(const Term& list, int axis, int rank) {
  std::vector<int> shape(rank - axis, 1);
  shape[0] = ReshapeParams::infer;
  return reshape(list, shape);
}

inline Term transpose(const Term& x, const std::vector<int>& order) {
  return order == axes_between(0, x.rank()) ? x : x.apply(TransposeParams{order});
}

inline Term move_axis(const Term& x, int from, int to) {
  std::vector<int> order = axes_between(0, x.rank());
  order.erase(order.begin() + x.axis(from));
  order.insert(order.begin() + x.axis(to), x.axis(from));
  return transpose(x, order);
}

inline Term concat(const Terms& parts, int axis) {
  return parts.size() == 1 ? parts[0] : parts[0].apply(ConcatParams{axis}, parts.from(1));
}

inline constexpr int to_the_end = std::numeric_limits<int>::max();

/// Python's `begin:end:step` along one axis.
struct Cut {
  int axis = 0;
  int begin = 0;
  int end = to_the_end;
  int step = 1;
};

inline StridedSliceParams slice_params(int rank, const std::vector<Cut>& cuts) {
  const std::uint32_t all_axes = (1U << rank) - 1;
  StridedSliceParams params{std::vector(rank, 0), std::vector(rank, 0), std::vector(rank, 1), all_axes,
                            all_axes};
  for (const Cut& cut : cuts) {
    const int axis = Checker{"Slice"}.axis(cut.axis, rank);
    require((params.end_mask >> axis & 1U) != 0, "axis ", axis, " is sliced twice");
    params.begin[axis] = cut.begin;
    params.end[axis] = cut.end;
    params.strides[axis] = cut.step;
    params.begin_mask = params.end_mask &= ~(1U << axis);
  }
  return params;
}

inline Term slice(const Term& x, const Cut& cut) { return x.apply(slice_params(x.rank(), {cut})); }
inline Term flip(const Term& x, int axis) { return slice(x, {axis, -1, -to_the_end - 1, -1}); }

inline Term gather(const Term& x, const Term& indices, int axis = 0) {
  require_room(x.rank() + indices.rank() - 1);
  return x.apply(GatherParams{x.axis(axis)}, indices);
}

/// One index of an axis, which the result lacks.
inline Term pick(const Term& x, int axis, int index) {
  return gather(x, x.site().scalar(index, DataType::int64), axis);
}

/// The length of an axis, as a scalar of int64.
inline Term extent(const Term& x, int axis) {
  if (x.has_fixed_shape())
    return x.site().scalar(static_cast<double>(x.shape()[x.axis(axis)]), DataType::int64);
  return pick(shape_list(x), 0, x.axis(axis));
}

/// Broadcasts a tensor and a shape against each other.
inline Term expand(const Term& x, const Term& shape) {
  const Index count = shape.shape().size();
  require_room(count);
  const int rank = std::max(x.rank(), static_cast<int>(count));
  const auto set = [count, rank](TileParams& params, const Sizes& sizes) {
    const Shape& found = sizes.inputs[0].shape;
    params.multiples = sizes.integers(0, count);
    params.multiples.insert(params.multiples.begin(), rank - count, 1);
    for (int axis = 0; axis < rank; ++axis) {
      int& multiple = params.multiples[axis];
      require(found[axis] == 1 || multiple == 1 || multiple == found[axis], "the shape ", found,
              " does not broadcast with ", sizes.integers(0));
      if (found[axis] != 1) multiple = 1;
    }
  };
  return (x.rank() < rank ? x.apply(align_to_rank(rank)) : x).apply(with_sizes(TileParams{}, 1, set), shape);
}

inline Term filled(const Term& shape, double value, DataType type) {
  const Index rank = shape.shape().size();
  require_room(rank);
  const auto set = [rank](FillParams& params, const Sizes& sizes) {
    params.shape = Shape(sizes.integers(0, rank));
  };
  const TensorInfo example{type, ones(static_cast<int>(rank))};
  return shape.site().add(from_values(FillParams{example.shape, value}, 1, set), shape, {{type}},
                          {&example, 1})[0];
}

/// The first rows of a tensor, where their number is data.
inline Term first_rows(const Term& x, const Term& count) {
  const auto set = [rank = x.rank()](StridedSliceParams& params, const Sizes& sizes) {
    params = slice_params(rank, {{.end = sizes.integer(0)}});
  };
  return x.apply(from_values(StridedSliceParams{}, 1, set), count);
}

/// The coordinates [count, rank] of the elements that are not zero.
inline Term nonzero_rows(const Term& x) {
  const Terms found = x.site().add(NonZeroParams{}, x);
  return first_rows(found[0], found[1]);
}

using Step = FunctionRef<Term(const Term&)>;

/// Takes a step on [N, C, ...] as [N, ..., C]. The optimiser cancels the transpositions of neighbouring
/// steps.
inline Term channels_last(const Term& x, Step step) {
  require_rank(x, 2);
  return move_axis(step(move_axis(x, 1, -1)), -1, 1);
}

/// The same for a step that needs an image or a volume. A sequence is an image of one row.
inline Term on_pixels(const Term& x, Step step) {
  require_rank(x, 3, 5);
  if (x.rank() > 3) return channels_last(x, step);
  const AxisMap flatten = AxisMap::dropping(4, {1});
  return channels_last(x, [&](const Term& sequence) {
    return step(sequence.apply(reshape_axes(flatten.inverse()))).apply(reshape_axes(flatten));
  });
}

}  // namespace weft::inline v1::detail::onnx
