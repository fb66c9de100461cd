#pragma once

// Operations that files spell with shapes and axes in tensors, in terms of sized layers.

#include <algorithm>
#include <array>
#include <vector>

#include "weft/detail/families/map/broadcast.hpp"
#include "weft/detail/import/common/graph_builder.hpp"

namespace weft::inline v1::detail {

inline std::vector<int> dimensions(const Shape& shape) {
  std::vector<int> extents;
  for (const Index extent : shape) {
    require<ResourceError>(extent <= range_of<int>.max, "the shape ", shape,
                           " is too large for 32-bit indices");
    extents.push_back(static_cast<int>(extent));
  }
  return extents;
}

/// The parameters with which a Reshape starts, so that its rank is known even where its sizes are not.
inline ReshapeParams reshape_to_rank(Index rank) {
  return {std::vector<int>(std::clamp<Index>(rank, 0, Shape::max_rank), 1)};
}

/// A shape with new axes of one element, which are counted in the result.
inline std::vector<int> unsqueezed(const Shape& shape, std::vector<int> axes) {
  std::vector<int> extents = dimensions(shape);
  const int rank = shape.rank() + static_cast<int>(axes.size());
  for (int& axis : axes) axis = Checker{"ExpandDims"}.axis(axis, rank);
  std::sort(axes.begin(), axes.end());
  require(std::adjacent_find(axes.begin(), axes.end()) == axes.end(), "the new axes are ", axes,
          ", expected each once");
  for (const int axis : axes) extents.insert(extents.begin() + axis, 1);
  return extents;
}

/// A shape without these axes, or with none named without all that have one element.
inline std::vector<int> squeezed(const Shape& shape, const std::vector<int>& axes) {
  std::array<bool, Shape::max_rank> is_named{};
  for (const int axis : axes) is_named[Checker{"Squeeze"}.axis(axis, shape.rank())] = true;
  std::vector<int> extents;
  for (int axis = 0; const int extent : dimensions(shape)) {
    require(!is_named[axis] || extent == 1, "axis ", axis, " of ", shape,
            " is squeezed, expected it to be 1");
    const bool goes = axes.empty() ? extent == 1 : is_named[axis];
    if (!goes) extents.push_back(extent);
    ++axis;
  }
  return extents;
}

/// Reads a tensor of the given rank and then an axis, before which it puts a new one.
inline Operation expand_dims(int rank) {
  return with_sizes(reshape_to_rank(rank + 1), 1, [](ReshapeParams& params, const Sizes& sizes) {
    params.shape = unsqueezed(sizes.inputs[0].shape, sizes.integers(0, 1));
  });
}

inline Operation squeeze(int rank, const std::vector<int>& axes) {
  return with_sizes(reshape_to_rank(rank - std::ssize(axes)), 0,
                    [axes](ReshapeParams& params, const Sizes& sizes) {
                      params.shape = squeezed(sizes.inputs[0].shape, axes);
                    });
}

/// Reads a tensor, and puts axes of one element before its own until it has the given rank.
inline Operation align_to_rank(Index rank) {
  return with_sizes(reshape_to_rank(rank), 0, [rank](ReshapeParams& params, const Sizes& sizes) {
    const Shape& shape = sizes.inputs[0].shape;
    require(shape.rank() <= rank && rank <= Shape::max_rank, "the shape ", shape,
            " does not broadcast to the rank ", rank);
    params.shape = dimensions(shape);
    params.shape.insert(params.shape.begin(), rank - shape.rank(), 1);
  });
}

/// Reads a tensor and then a shape of its rank, to which it broadcasts. With `keeps_batch`, the first axis
/// stays as it is.
inline Operation broadcast_to(bool keeps_batch = false) {
  return with_sizes(TileParams{}, 1, [keeps_batch](TileParams& params, const Sizes& sizes) {
    const Shape& shape = sizes.inputs[0].shape;
    params.multiples = sizes.integers(0, shape.rank());
    for (int axis = 0; int& multiple : params.multiples) {
      const bool stays = shape[axis] == multiple || (keeps_batch && axis == 0);
      require(stays || shape[axis] == 1, "the shape ", shape, " does not broadcast to ", sizes.integers(0));
      if (stays) multiple = 1;
      ++axis;
    }
  });
}

/// A layer that reads any one tensor and then `count` sizes, and gives what `make(sizes)` returns when a run
/// is planned. `example` has the type and the rank of that.
template <class Make>
Operation planned_value(const TensorInfo& example, bool has_fixed_size, int count, const Make& make) {
  const ShapeParams params{AnyTensor(example), has_fixed_size, &arithmetic_backend()};
  return with_sizes(params, count,
                    [make](ShapeParams& resolved, const Sizes& sizes) { resolved.value = make(sizes); });
}

/// Its sizes are two shapes. It gives the one to which both broadcast.
inline Operation common_shape(DataType type, Index rank) {
  return planned_value({type, {std::min<Index>(rank, Shape::max_rank)}}, true, 2, [type](const Sizes& sizes) {
    const std::array operands{TensorInfo{type, Shape(sizes.integers(0))},
                              TensorInfo{type, Shape(sizes.integers(1))}};
    return shape_tensor(broadcast_shape(Checker{"BroadcastArgs"}, operands), type);
  });
}

}  // namespace weft::inline v1::detail
