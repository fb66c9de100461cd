#pragma once

#include <vector>

#include "weft/detail/families/copy/definition.hpp"

namespace weft::inline v1::detail {

/// A box inside a tensor.
struct Region {
  Coordinates origin{};
  Shape shape{};

  /// From one entry for each axis, where a size of -1 reaches the end of the axis.
  static Region of(const Checker& require, const Shape& whole, const std::vector<int>& begin,
                   const std::vector<int>& size) {
    require(std::ssize(begin) == whole.rank() && std::ssize(size) == whole.rank(), "begin is ", begin,
            " and size is ", size, ", expected an entry in both for each axis of ", whole);
    Region region;
    for (int axis = 0; axis < whole.rank(); ++axis) {
      const Index extent = size[axis] == -1 ? whole[axis] - begin[axis] : size[axis];
      require(begin[axis] >= 0 && extent >= 0 && begin[axis] + extent <= whole[axis], "begin is ", begin,
              " and size is ", size, ", expected a box inside ", whole);
      region.origin[axis] = begin[axis];
      region.shape.push_back(extent);
    }
    return region;
  }

  /// The coordinates in the whole tensor of an element of the box.
  Coordinates outer(Coordinates at) const {
    for (int axis = 0; axis < shape.rank(); ++axis) at[axis] += origin[axis];
    return at;
  }

  /// Copies the box out of the whole tensor, into a dense one.
  StridedCopy copy_out_of(const Shape& whole) const {
    const Strides from = dense_strides(whole);
    const Strides to = dense_strides(shape);
    StridedCopy copy{.from_offset = offset_of(whole, origin)};
    for (int axis = 0; axis < shape.rank(); ++axis) copy.push_back({shape[axis], from[axis], to[axis]});
    return copy;
  }
};

/// The shape with a new axis at the given position.
inline Shape with_axis(const Shape& shape, int position, Index extent) {
  Shape wider;
  for (int axis = 0; axis <= shape.rank(); ++axis) {
    wider.push_back(axis == position ? extent : shape[axis < position ? axis : axis - 1]);
  }
  return wider;
}

inline Shape without_axis(const Shape& shape, int position) {
  Shape narrower;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (axis != position) narrower.push_back(shape[axis]);
  }
  return narrower;
}

}  // namespace weft::inline v1::detail
