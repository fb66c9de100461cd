#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <span>
#include <utility>

#include "weft/core/tensor_view.hpp"

namespace weft::inline v1::detail {

/// A copy of a box of elements between two strided arrays: the model of the strided-copy family.
/// Strides and offsets count elements; a stride may be negative, or 0 in the source to repeat.
struct StridedCopy {
  /// An operator splits each axis of a tensor in two at most.
  static constexpr int max_rank = 2 * Shape::max_rank;

  struct Axis {
    Index extent = 1;
    Index from_stride = 0;
    Index to_stride = 0;
  };

  std::array<Axis, max_rank> axes{};
  int rank = 0;
  Index from_offset = 0;
  Index to_offset = 0;

  /// Adds an innermost axis, merged into the previous one where both arrays are contiguous across them.
  void push_back(const Axis& axis) {
    if (axis.extent == 1) return;
    if (rank > 0) {
      Axis& outer = axes[rank - 1];
      if (outer.from_stride == axis.from_stride * axis.extent &&
          outer.to_stride == axis.to_stride * axis.extent) {
        outer = {outer.extent * axis.extent, axis.from_stride, axis.to_stride};
        return;
      }
    }
    require(rank < max_rank, "a strided copy has more than ", max_rank, " axes");
    axes[rank++] = axis;
  }

  Index size() const {
    Index product = 1;
    for (int axis = 0; axis < rank; ++axis) product *= axes[axis].extent;
    return product;
  }

  /// The copy that undoes this one.
  StridedCopy reversed() const {
    StridedCopy back = *this;
    std::swap(back.from_offset, back.to_offset);
    for (Axis& axis : back.axes) std::swap(axis.from_stride, axis.to_stride);
    return back;
  }

  /// The same copy with its axes in the order of the target's memory, and merged again.
  StridedCopy in_target_order() const {
    std::array<Axis, max_rank> left = axes;
    StridedCopy sorted{.from_offset = from_offset, .to_offset = to_offset};
    for (int count = rank; count > 0; --count) {
      Axis& widest = *std::max_element(left.begin(), left.begin() + count, [](const Axis& a, const Axis& b) {
        return a.to_stride < b.to_stride;
      });
      sorted.push_back(std::exchange(widest, left[count - 1]));
    }
    return sorted;
  }

  /// Calls `visit(from, to)` with the offsets of positions `first` to `last` of the outer `depth` axes.
  template <class Visit>
  void for_each(int depth, Index first, Index last, const Visit& visit) const {
    if (first >= last) return;
    std::array<Index, max_rank> position{};
    Index from = from_offset;
    Index to = to_offset;
    Index rest = first;
    for (int axis = depth - 1; axis >= 0 && rest > 0; --axis) {
      position[axis] = rest % axes[axis].extent;
      rest /= axes[axis].extent;
      from += position[axis] * axes[axis].from_stride;
      to += position[axis] * axes[axis].to_stride;
    }
    for (Index step = first; step < last; ++step) {
      visit(from, to);
      for (int axis = depth - 1; axis >= 0; --axis) {
        from += axes[axis].from_stride;
        to += axes[axis].to_stride;
        if (++position[axis] < axes[axis].extent) break;
        position[axis] = 0;
        from -= axes[axis].extent * axes[axis].from_stride;
        to -= axes[axis].extent * axes[axis].to_stride;
      }
    }
  }
};

inline StridedCopy contiguous_copy(Index count) {
  StridedCopy copy;
  copy.push_back({count, 1, 1});
  return copy;
}

/// Between two dense arrays: axis `i` of the target is axis `order[i]` of a source of the given shape.
inline StridedCopy permuted_copy(const Shape& source, std::span<const int> order) {
  const Strides from = dense_strides(source);
  Shape target;
  for (const int axis : order) target.push_back(source[axis]);
  const Strides to = dense_strides(target);
  StridedCopy copy;
  for (int axis = 0; axis < target.rank(); ++axis)
    copy.push_back({target[axis], from[order[axis]], to[axis]});
  return copy;
}

/// Copies between two views of one shape and type, a contiguous run at a time.
inline void copy_view(const AnyConstView& source, const AnyView& target) {
  if (source.info().bytes() == 0) return;
  StridedCopy copy;
  for (int axis = 0; axis < source.rank(); ++axis) {
    copy.push_back({source.shape()[axis], source.strides()[axis], target.strides()[axis]});
  }
  const StridedCopy::Axis inner = copy.axes[std::max(copy.rank - 1, 0)];
  const bool runs = inner.from_stride == 1 && inner.to_stride == 1;
  const Index run = runs ? inner.extent : 1;
  const auto element = static_cast<Index>(size_of(source.type()));
  copy.for_each(copy.rank - (runs ? 1 : 0), 0, copy.size() / run, [&](Index from, Index to) {
    std::memcpy(data_as(target) + to * element, data_as(source) + from * element, run * element);
  });
}

}  // namespace weft::inline v1::detail
