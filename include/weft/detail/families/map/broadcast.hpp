#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "weft/detail/operator/checker.hpp"

namespace weft::inline v1::detail {

inline constexpr int max_map_inputs = 3;

/// The extent that a shape has along an axis of a result of higher rank, aligned at the last axis.
inline Index aligned_extent(const Shape& shape, int axis, int rank) {
  const int own_axis = axis - (rank - shape.rank());
  return own_axis < 0 ? 1 : shape[own_axis];
}

/// numpy's rule: a dimension that is missing, or 1, repeats to match the other inputs'.
inline Shape broadcast_shape(const Checker& require, Infos inputs) {
  Shape result = inputs[0].shape;
  for (const TensorInfo& input : inputs.subspan(1)) {
    const int rank = std::max(result.rank(), input.shape.rank());
    Shape wider;
    for (int axis = 0; axis < rank; ++axis) {
      const Index ours = aligned_extent(result, axis, rank);
      const Index theirs = aligned_extent(input.shape, axis, rank);
      require(ours == theirs || ours == 1 || theirs == 1, "an input has the shape ", input.shape,
              ", expected one that broadcasts with ", result);
      wider.push_back(ours == 1 ? theirs : ours);
    }
    result = wider;
  }
  return result;
}

/// The shape of one value for each index of an axis, ready to broadcast against `shape`.
inline Shape channel_shape(const Shape& shape, int axis) {
  Shape channels{shape[axis]};
  while (channels.rank() < shape.rank() - axis) channels.push_back(1);
  return channels;
}

/// How dense inputs line up with a dense output. Neighbouring axes along which the same inputs repeat are
/// merged, so tensors of one shape have a single axis, and a bias added to an image has two.
struct Broadcast {
  /// An element's offset in each input.
  using Offsets = std::array<Index, max_map_inputs>;

  struct Axis {
    Index extent = 1;
    /// 0 for an input that repeats.
    Offsets strides{};
  };

  /// Innermost first. There is at least one.
  std::array<Axis, Shape::max_rank> axes{};
  int rank = 0;
  Index size = 0;

  Broadcast() = default;

  Broadcast(Infos inputs, const Shape& output) : size(output.size()) {
    Offsets reach{1, 1, 1};
    for (int axis = output.rank() - 1; axis >= 0; --axis) {
      if (output[axis] == 1) continue;
      Axis next{.extent = output[axis]};
      for (std::size_t input = 0; input < inputs.size(); ++input) {
        if (aligned_extent(inputs[input].shape, axis, output.rank()) == 1) continue;
        next.strides[input] = reach[input];
        reach[input] *= next.extent;
      }
      push_outer(next);
    }
    if (rank == 0) push_outer({.strides = {1, 1, 1}});
  }

  /// Where a row-major position, counted over the axes from `first_axis` outward, lies in each input.
  Offsets offsets(Index position, int first_axis = 0) const {
    Offsets result{};
    for (int axis = first_axis; axis < rank; ++axis) {
      const Index index = axis == rank - 1 ? position : position % axes[axis].extent;
      for (int input = 0; input < max_map_inputs; ++input) result[input] += index * axes[axis].strides[input];
      if (axis < rank - 1) position /= axes[axis].extent;
    }
    return result;
  }

  /// Whether an input repeats along any of the `count` innermost axes.
  bool repeats(int input, int count = Shape::max_rank) const {
    return std::any_of(axes.begin(), axes.begin() + std::min(count, rank),
                       [&](const Axis& axis) { return axis.strides[input] == 0; });
  }

 private:
  void push_outer(const Axis& outer) {
    const auto repeat_alike = [](Index a, Index b) { return (a == 0) == (b == 0); };
    if (rank > 0 && std::equal(outer.strides.begin(), outer.strides.end(), axes[rank - 1].strides.begin(),
                               repeat_alike)) {
      axes[rank - 1].extent *= outer.extent;
    } else {
      axes[rank++] = outer;
    }
  }
};

}  // namespace weft::inline v1::detail
