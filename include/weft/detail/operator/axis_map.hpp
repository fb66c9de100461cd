#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "weft/core/shape.hpp"
#include "weft/ops/common/layout.hpp"

namespace weft::inline v1::detail {

/// Another arrangement of a tensor's axes: they change places, and axes of one element may come and go. A new
/// axis that no old one moves to has one element.
struct AxisMap {
  static constexpr int dropped = -1;

  int old_rank = 0;
  int new_rank = 0;
  /// Where each old axis goes. Entries past `old_rank` are 0.
  std::array<int, Shape::max_rank> targets{};

  static AxisMap identity(int rank) { return aligning(rank, rank); }

  /// Puts new axes before the old ones, as broadcasting does.
  static AxisMap aligning(int old_rank, int new_rank) {
    AxisMap map{old_rank, new_rank};
    for (int axis = 0; axis < old_rank; ++axis) map.targets[axis] = axis + new_rank - old_rank;
    return map;
  }

  /// Drops some axes, which are counted from the front, and keeps the order of the others.
  static AxisMap dropping(int old_rank, const std::vector<int>& axes) {
    AxisMap map{old_rank};
    for (int axis = 0; axis < old_rank; ++axis)
      map.targets[axis] = std::count(axes.begin(), axes.end(), axis) > 0 ? dropped : map.new_rank++;
    return map;
  }

  /// From [N, C, ...] to [N, ..., C].
  static AxisMap to_channels_last(int rank) {
    AxisMap map{rank, rank};
    for (int axis = 1; axis < rank; ++axis) map.targets[axis] = axis == 1 ? rank - 1 : axis - 1;
    return map;
  }

  AxisMap inverse() const {
    AxisMap back{new_rank, old_rank};
    std::fill_n(back.targets.begin(), new_rank, dropped);
    for (int axis = 0; axis < old_rank; ++axis) {
      if (targets[axis] != dropped) back.targets[targets[axis]] = axis;
    }
    return back;
  }

  AxisMap then(const AxisMap& next) const {
    AxisMap both{old_rank, next.new_rank};
    for (int axis = 0; axis < old_rank; ++axis)
      both.targets[axis] = targets[axis] == dropped ? dropped : next.targets[targets[axis]];
    return both;
  }

  /// The map between the results of an operator that removes these old axes.
  AxisMap without(const std::vector<int>& axes) const {
    std::vector<int> before;
    std::vector<int> after;
    for (const int axis : axes) {
      before.push_back(axis < 0 ? axis + old_rank : axis);
      after.push_back(moved_axis(axis));
    }
    return dropping(old_rank, before).inverse().then(*this).then(dropping(new_rank, after));
  }

  /// The axis may count from the back. One that does not exist gives one that never can.
  int moved_axis(int axis) const {
    if (axis < -old_rank || axis >= old_rank) return Shape::max_rank;
    return targets[axis < 0 ? axis + old_rank : axis];
  }

  /// Moves a list with an entry for each old axis, and gives new axes the entry `neutral`. A list of another
  /// length, such as an empty one, stays as it is.
  std::vector<int> moved_list(const std::vector<int>& list, int neutral) const {
    if (std::ssize(list) != old_rank) return list;
    std::vector<int> moved(new_rank, neutral);
    for (int axis = 0; axis < old_rank; ++axis) moved[targets[axis]] = list[axis];
    return moved;
  }

  Shape moved_shape(const Shape& shape) const {
    Shape moved;
    while (moved.rank() < new_rank) moved.push_back(1);
    for (int axis = 0; axis < old_rank; ++axis) {
      if (targets[axis] != dropped) moved[targets[axis]] = shape[axis];
    }
    return moved;
  }

  bool operator==(const AxisMap&) const = default;
};

/// What a definition's `move_axes` returns: how the outputs' axes move, or nothing if the operator cannot
/// follow its inputs.
using MovedOutputs = std::optional<AxisMap>;

/// The `move_axes` of an operator with a layout, which can follow its input from NCHW to channels-last.
inline MovedOutputs move_layout(Layout& layout, const AxisMap& map) {
  if (layout != Layout::nchw || map != AxisMap::to_channels_last(map.old_rank)) return std::nullopt;
  layout = Layout::nhwc;
  return map;
}

}  // namespace weft::inline v1::detail
