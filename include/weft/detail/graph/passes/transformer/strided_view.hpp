#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "weft/detail/families/map/broadcast.hpp"
#include "weft/detail/graph/sequence.hpp"
#include "weft/detail/graph/visit.hpp"
#include "weft/ops/permute.hpp"
#include "weft/ops/slice.hpp"
#include "weft/ops/splitter.hpp"
#include "weft/ops/strided_slice.hpp"
#include "weft/ops/tile.hpp"
#include "weft/ops/transpose.hpp"

namespace weft::inline v1::detail {

/// Where the elements of a tensor, in row-major order, lie in another that it was copied out of. It has no
/// shape, so a Reshape leaves it as it is. A view that strides cannot describe becomes invalid, and stays so.
class StridedView {
 public:
  struct Axis {
    Index extent = 1;
    Index stride = 0;

    bool operator==(const Axis&) const = default;
  };

  /// The tensor itself.
  explicit StridedView(const Shape& shape) : is_valid_(shape.size() > 0) { push_back({shape.size(), 1}); }

  bool is_valid() const { return is_valid_; }
  Index origin() const { return origin_; }
  /// The longest stretch at the end that one stride covers.
  Axis innermost() const { return axes_.empty() ? Axis{} : axes_.back(); }
  bool operator==(const StridedView&) const = default;

  /// Becomes the view of the tensor that a copy makes out of this one. The copy's axes are in target order.
  void follow(const StridedCopy& copy) {
    if (!is_valid_) return;
    const std::vector<Axis> before = std::exchange(axes_, {});
    // A position in the old tensor has a digit for each old axis. Strides hold for as long as none carries.
    std::vector<Index> highest(before.size());
    for (Index rest = copy.from_offset, place = std::ssize(before) - 1; place >= 0; --place) {
      highest[place] = rest % before[place].extent;
      origin_ += highest[place] * before[place].stride;
      rest /= before[place].extent;
    }
    for (const StridedCopy::Axis& axis : std::span(copy.axes).first(copy.rank))
      push_digits({axis.extent, axis.from_stride}, before, highest);
    for (std::size_t place = 0; place < before.size(); ++place)
      is_valid_ = is_valid_ && highest[place] < before[place].extent;
  }

  /// Follows one member of a sequence into one of its outputs. Members that move no data change nothing.
  void follow(const SequenceParams& sequence, int position, int output = 0) {
    const SequenceParams::Member& member = sequence.members[position];
    visit_params<TransposeParams, PermuteParams, SliceParams, StridedSliceParams, SplitterParams, TileParams>(
        member.operation, [&]<class Params>(const Params& params) {
          MoveList moves;
          Definition<Params>::describe(params, {&sequence.tensors[member.inputs[0]], 1},
                                       sequence.outputs(member), moves);
          const auto found = std::find_if(moves.moves().begin(), moves.moves().end(),
                                          [&](const Move& move) { return move.output == output; });
          is_valid_ = is_valid_ && found != moves.moves().end();
          if (is_valid_) follow(found->copy);
        });
  }

  /// Repeats a tensor of one shape until it has another. With `transposes`, its last two axes change places
  /// first, and only the axes before those repeat.
  void broadcast(const Shape& from, const Shape& to, bool transposes = false) {
    const Strides strides = dense_strides(from);
    StridedCopy copy;
    for (int axis = 0; axis < to.rank(); ++axis) {
      int own = axis + from.rank() - to.rank();
      if (transposes && axis >= to.rank() - 2) own = 2 * from.rank() - 3 - own;
      copy.push_back({to[axis], own < 0 || from[own] == 1 ? 0 : strides[own], 0});
    }
    follow(copy);
  }

  /// For a view that holds each element once: where those lie in the tensor that it stands for.
  void invert() {
    std::vector<StridedCopy::Axis> both;
    Index dense_stride = 1;
    for (auto axis = axes_.rbegin(); axis != axes_.rend(); dense_stride *= (axis++)->extent)
      both.push_back({axis->extent, axis->stride, dense_stride});
    std::sort(both.begin(), both.end(),
              [](const auto& a, const auto& b) { return a.from_stride > b.from_stride; });
    axes_.clear();
    for (const StridedCopy::Axis& axis : both) push_back({axis.extent, axis.to_stride});
  }

  /// Removes an innermost axis of this extent, and returns its stride. That is 0 for one element.
  Index peel(Index extent) {
    if (extent == 1) return 0;
    is_valid_ = is_valid_ && extent > 0 && innermost().extent % extent == 0;
    if (!is_valid_) return 0;
    const Axis last = axes_.back();
    axes_.pop_back();
    if (last.extent > extent) axes_.push_back({last.extent / extent, last.stride * extent});
    return last.stride;
  }

 private:
  void push_back(const Axis& axis) {
    if (axis.extent == 1) return;
    if (axes_.empty() || axes_.back().stride != axis.stride * axis.extent) return axes_.push_back(axis);
    axes_.back() = {axes_.back().extent * axis.extent, axis.stride};
  }

  /// Adds an axis whose stride counts positions in the old tensor. One that spans several old axes is split.
  void push_digits(Axis axis, const std::vector<Axis>& before, std::vector<Index>& highest) {
    if (axis.stride == 0 || axis.extent == 1) return push_back({axis.extent, 0});
    Index step = axis.stride;
    Index place = std::ssize(before) - 1;
    for (; place >= 0 && step % before[place].extent == 0; --place) step /= before[place].extent;
    is_valid_ = is_valid_ && place >= 0 && step > 0;
    if (!is_valid_) return;
    const Index room = before[place].extent / step;
    if (room > 1 && room * step == before[place].extent && axis.extent > room && axis.extent % room == 0) {
      push_digits({axis.extent / room, axis.stride * room}, before, highest);
      axis.extent = room;
    }
    highest[place] += (axis.extent - 1) * step;
    push_back({axis.extent, step * before[place].stride});
  }

  bool is_valid_;
  Index origin_ = 0;
  /// Outermost first. None has one element, and none could be merged with its neighbour.
  std::vector<Axis> axes_;
};

}  // namespace weft::inline v1::detail
