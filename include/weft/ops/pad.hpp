#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "weft/detail/families/copy/definition.hpp"

namespace weft::inline v1 {

/// Padding `a b c` by two gives `c b a b c b a` with `reflect`, and `b a a b c c b` with `symmetric`. Pads
/// longer than the axis go on mirroring.
enum class PadMode : std::uint8_t { constant, reflect, symmetric };

struct PadParams {
  /// One entry for each axis.
  Margins pads{};
  PadMode mode = PadMode::constant;
  /// The real value of `constant` padding. A quantised tensor stores 0 as its zero point.
  double value = 0;

  bool operator==(const PadParams&) const = default;
};

template <>
struct detail::Definition<PadParams> : MovementDefinition<"Pad"> {
  static Shape output_shape(const PadParams& params, const Operands& operands) {
    Shape shape = operands.inputs[0].shape;
    check_margins(params.pads, "pads", shape.rank());
    for (int axis = 0; axis < shape.rank(); ++axis) {
      const Index added = entry_or(params.pads.before, axis, 0) + entry_or(params.pads.after, axis, 0);
      require(params.mode == PadMode::constant || shape[axis] > 0 || added == 0, "axis ", axis,
              " has the length 0, expected something to mirror");
      shape[axis] += added;
    }
    return shape;
  }

  static MovedOutputs move_axes(PadParams& params, const AxisMap& map) {
    params.pads = {map.moved_list(params.pads.before, 0), map.moved_list(params.pads.after, 0)};
    return map;
  }

  static void reference(const PadParams& params, const ReferenceCall& call) {
    const Shape& input = call.inputs[0].shape();
    const auto source = [&](Coordinates at) {
      for (int axis = 0; axis < input.rank(); ++axis) {
        at[axis] = mirrored(params.mode, at[axis] - entry_or(params.pads.before, axis, 0), input[axis]);
      }
      return at;
    };
    pull_elements(call.inputs[0], call.outputs[0], source, params.value);
  }

  static void describe(const PadParams& params, Infos inputs, Infos outputs, MoveList& moves) {
    const Shape& input = inputs[0].shape;
    const Strides from = dense_strides(input);
    const Strides to = dense_strides(outputs[0].shape);
    std::array<Segments, Shape::max_rank> segments;
    std::size_t most_moves = 1;
    for (int index = 0; index < input.rank(); ++index) {
      const Axis axis{entry_or(params.pads.before, index, 0), input[index], outputs[0].shape[index],
                      from[index], to[index]};
      const bool mirrors = params.mode != PadMode::constant && axis.padded > axis.length;
      segments[index] = mirrors ? mirror_segments(params.mode, axis) : constant_segments(axis);
      most_moves *= mirrors ? most_mirror_segments : 1;
    }
    moves.reserve(most_moves);
    moves.set_fill(stored_element(outputs[0], params.value));
    moves.add_product(std::span(segments).first(input.rank()));
  }

 private:
  static constexpr std::size_t most_mirror_segments = 4;

  struct Axis {
    Index before;
    Index length;
    Index padded;
    Index from_stride;
    Index to_stride;
  };

  static Index mirrored(PadMode mode, Index index, Index length) {
    if (mode == PadMode::constant) return index;
    const Index repeats_edge = mode == PadMode::symmetric ? 1 : 0;
    const Index period = std::max<Index>(2 * (length - 1 + repeats_edge), 1);
    const Index phase = (index % period + period) % period;
    return phase < length ? phase : period - repeats_edge - phase;
  }

  static Segments constant_segments(const Axis& axis) {
    Segments segments;
    const auto add = [&](Index first, Index last, bool fills) {
      segments.push_back(
          {0, first * axis.to_stride, {{{last - first, axis.from_stride, axis.to_stride}}}, fills});
    };
    add(0, axis.before, true);
    add(axis.before, axis.before + axis.length, false);
    add(axis.before + axis.length, axis.padded, true);
    return segments;
  }

  /// A mirrored axis is a row of sweeps over the input, forward and backward in turn. So it has the end of a
  /// sweep, whole sweeps in the two directions, and the start of a sweep.
  static Segments mirror_segments(PadMode mode, const Axis& axis) {
    const Index sweep = std::max<Index>(mode == PadMode::reflect ? axis.length - 1 : axis.length, 1);
    const Index period = 2 * sweep;
    Segments segments;
    const auto add = [&](Index first, Index length, Index repeats) {
      const Index phase = (first + round_up(axis.before, period) - axis.before) % period;
      const bool forward = phase < sweep;
      const Index start = forward ? phase : axis.length - 1 - (phase - sweep);
      segments.push_back({start * axis.from_stride,
                          first * axis.to_stride,
                          {{{repeats, 0, period * axis.to_stride},
                            {length, forward ? axis.from_stride : -axis.from_stride, axis.to_stride}}}});
    };
    const Index head = axis.before % sweep;
    const Index sweeps = (axis.padded - head) / sweep;
    add(0, head, 1);
    add(head, sweep, (sweeps + 1) / 2);
    add(head + sweep, sweep, sweeps / 2);
    add(head + sweeps * sweep, (axis.padded - head) % sweep, 1);
    return segments;
  }
};

/// Extends each axis at both ends, with a constant or with a mirror image.
template <detail::TypeOf<PadParams> T, class Context = Cpu>
using Pad = detail::UnaryFunctor<PadParams, T, Context>;

}  // namespace weft::inline v1
