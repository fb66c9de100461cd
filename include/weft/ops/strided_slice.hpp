#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <vector>

#include "weft/detail/families/copy/definition.hpp"

namespace weft::inline v1 {

/// Entry `i` of the lists is Python's `begin[i]:end[i]:strides[i]`, unless bit `i` of a mask says otherwise.
/// Axes after the last entry are kept whole.
struct StridedSliceParams {
  std::vector<int> begin{};
  std::vector<int> end{};
  /// An empty list means ones.
  std::vector<int> strides{};
  /// Ignores `begin[i]`, and starts at the first element in the stride's direction.
  std::uint32_t begin_mask = 0;
  /// Ignores `end[i]`, and runs through the last element in the stride's direction.
  std::uint32_t end_mask = 0;
  /// Takes only the starting element, and removes the axis.
  std::uint32_t shrink_axis_mask = 0;
  /// The entry is `...`: as many whole axes as the other entries leave. At most one bit.
  std::uint32_t ellipsis_mask = 0;
  /// The entry adds an axis of length 1, and uses none of the input's.
  std::uint32_t new_axis_mask = 0;
  /// Whether `end[i]` is the signed distance from the first element, which then sets the length in place of
  /// `end_mask`. The slice must lie within the axis.
  bool end_is_offset = false;

  bool operator==(const StridedSliceParams&) const = default;
};

template <>
struct detail::Definition<StridedSliceParams> : MovementDefinition<"StridedSlice"> {
  static void check_setup(const StridedSliceParams& params, DataType /*type*/, Infos /*weights*/) {
    constexpr int max_entries =
        2 * Shape::max_rank + 1;  // every axis removed and added anew, and an ellipsis
    const Index entries = std::ssize(params.begin);
    require(entries <= max_entries, "begin is ", params.begin, ", expected at most ", max_entries,
            " entries");
    check_length(params.end, "end", entries);
    if (!params.strides.empty()) check_length(params.strides, "strides", entries);
    require(std::popcount(params.ellipsis_mask) <= 1, "ellipsis_mask is ", params.ellipsis_mask,
            ", expected at most one bit");
    for (int entry = 0; entry < entries; ++entry) {
      require(entry_or(params.strides, entry, 1) != 0 || !cuts(params, entry), "strides is ", params.strides,
              ", expected no 0");
    }
  }

  static Shape output_shape(const StridedSliceParams& params, const Operands& operands) {
    return select(params, operands.inputs[0].shape).output;
  }

  static MovedOutputs move_axes(StridedSliceParams& params, const AxisMap& map) {
    const bool has_entry_per_axis =
        (params.shrink_axis_mask | params.ellipsis_mask | params.new_axis_mask) == 0;
    const auto entries = std::ssize(params.begin);
    const bool is_valid = entries <= map.old_rank && std::ssize(params.end) == entries &&
                          (params.strides.empty() || std::ssize(params.strides) == entries);
    if (!has_entry_per_axis || !is_valid || params.end_is_offset) return std::nullopt;
    const std::vector<int> zeros(map.new_rank);
    const std::uint32_t all_axes = (1U << map.new_rank) - 1;
    StridedSliceParams moved{zeros, zeros, std::vector(map.new_rank, 1), all_axes, all_axes};
    for (int entry = 0; entry < entries; ++entry) {
      const int axis = map.moved_axis(entry);
      moved.begin[axis] = params.begin[entry];
      moved.end[axis] = params.end[entry];
      moved.strides[axis] = static_cast<int>(entry_or(params.strides, entry, 1));
      if (!has(params.begin_mask, entry)) moved.begin_mask &= ~(1U << axis);
      if (!has(params.end_mask, entry)) moved.end_mask &= ~(1U << axis);
    }
    params = moved;
    return map;
  }

  static void reference(const StridedSliceParams& params, const ReferenceCall& call) {
    const Selection selection = select(params, call.inputs[0].shape());
    const AnyView& output = call.outputs[0];
    const AnyView selected(output.data(), {output.type(), selection.counts, output.quantization()});
    pull_elements(call.inputs[0], selected, [&](Coordinates at) {
      for (int axis = 0; axis < selected.rank(); ++axis) {
        at[axis] = selection.starts[axis] + at[axis] * selection.steps[axis];
      }
      return at;
    });
  }

  static void describe(const StridedSliceParams& params, Infos inputs, Infos /*outputs*/, MoveList& moves) {
    const Shape& input = inputs[0].shape;
    const Selection selection = select(params, input);
    const Strides from = dense_strides(input);
    const Strides to = dense_strides(selection.counts);
    StridedCopy copy{.from_offset = offset_of(input, selection.starts)};
    for (int axis = 0; axis < input.rank(); ++axis) {
      copy.push_back({selection.counts[axis], selection.steps[axis] * from[axis], to[axis]});
    }
    moves.add({copy});
  }

 private:
  struct Range {
    Index start;
    Index step;
    Index count;
  };

  /// What is taken from each axis of the input, and the shape that it is given.
  struct Selection {
    Coordinates starts{};
    Coordinates steps{};
    Shape counts{};
    Shape output{};

    void take(const Range& range, bool removed = false) {
      starts[counts.rank()] = range.start;
      steps[counts.rank()] = range.step;
      counts.push_back(range.count);
      if (!removed) add_axis(range.count);
    }

    void add_axis(Index extent) {
      require(output.rank() < Shape::max_rank, "new_axis_mask gives too many axes, expected at most ",
              Shape::max_rank);
      output.push_back(extent);
    }
  };

  static bool has(std::uint32_t mask, int entry) { return (mask >> entry & 1U) != 0; }

  /// Whether an entry applies to one axis of the input.
  static bool cuts(const StridedSliceParams& params, int entry) {
    return !has(params.ellipsis_mask | params.new_axis_mask, entry);
  }

  static Range range(const StridedSliceParams& params, int entry, Index length) {
    const Index step = entry_or(params.strides, entry, 1);
    const Index first = step > 0 ? 0 : length - 1;
    const Index past = step > 0 ? length : -1;
    const auto wrapped = [&](Index index) { return index < 0 ? index + length : index; };
    const auto clamped = [&](Index index) {
      return std::clamp(index, std::min(first, past), std::max(first, past));
    };
    const Index begin = has(params.begin_mask, entry) ? first : wrapped(params.begin[entry]);
    if (has(params.shrink_axis_mask, entry)) {
      require(begin >= 0 && begin < length, "begin has ", params.begin[entry],
              " for an axis that shrinks, expected an index into its ", length, " elements");
      return {begin, 1, 1};
    }
    const Index start = clamped(begin);
    const auto steps_to = [&](Index end) {
      return divide_up(std::max<Index>(step > 0 ? end - start : start - end, 0), std::abs(step));
    };
    if (params.end_is_offset) {
      const Index count = steps_to(start + params.end[entry]);
      require(count <= steps_to(past), "end has the offset ", params.end[entry], " from ", start,
              ", expected a slice within the ", length, " elements of the axis");
      return {start, step, count};
    }
    return {start, step, steps_to(has(params.end_mask, entry) ? past : clamped(wrapped(params.end[entry])))};
  }

  static Selection select(const StridedSliceParams& params, const Shape& input) {
    check_setup(params, DataType::none, {});
    const int entries = static_cast<int>(params.begin.size());
    int whole_axes = input.rank();
    for (int entry = 0; entry < entries; ++entry) whole_axes -= int{cuts(params, entry)};
    require(whole_axes >= 0, "begin is ", params.begin, ", expected at most an entry for each axis of ",
            input);

    Selection selection;
    const auto next_length = [&] { return input[selection.counts.rank()]; };
    const auto take_whole_axes = [&] {
      for (; whole_axes > 0; --whole_axes) selection.take({0, 1, next_length()});
    };
    for (int entry = 0; entry < entries; ++entry) {
      if (cuts(params, entry)) {
        selection.take(range(params, entry, next_length()), has(params.shrink_axis_mask, entry));
      } else if (has(params.ellipsis_mask, entry)) {
        take_whole_axes();
      } else {
        selection.add_axis(1);
      }
    }
    take_whole_axes();
    return selection;
  }
};

/// Takes evenly spaced elements along each axis, forward or backward, as Python's slices do.
template <detail::TypeOf<StridedSliceParams> T, class Context = Cpu>
using StridedSlice = detail::UnaryFunctor<StridedSliceParams, T, Context>;

}  // namespace weft::inline v1
