#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "weft/detail/families/reduce/reduction.hpp"
#include "weft/detail/families/window/window.hpp"
#include "weft/ops/common/pooling.hpp"

namespace weft::inline v1::detail {

constexpr Fold fold_of(PoolingKind kind) {
  constexpr std::array folds{Fold::max, Fold::sum, Fold::norm};
  return folds[static_cast<std::size_t>(kind)];
}

/// The part of one window, along one axis, that lies in the input.
struct WindowPart {
  Index first = 0;
  Index count = 0;
  /// This axis's factor in the divisor of an average.
  Index counted = 0;
};

/// A pooling with every size resolved.
struct Pooling {
  Volume input;
  Volume output;
  Window window;
  Fold fold = Fold::max;
  bool count_include_pad = false;

  WindowPart part(std::size_t axis, Index position) const {
    const Index extent = input.extents[axis];
    const Index start = window[axis].source(position, 0);
    const Index end = std::min(start + window[axis].kernel, extent + window[axis].after);
    const Index first = std::clamp<Index>(start, 0, extent);
    const Index count = std::clamp<Index>(end, 0, extent) - first;
    return {first, count, count_include_pad ? end - start : count};
  }

  /// The elements of one channel in a window, where neighbouring pixels lie `step` apart.
  Box box(const WindowPart& depth, const WindowPart& row, const WindowPart& column, Index step) const {
    return {{depth.count, row.count, column.count},
            {input.height() * input.width() * step, input.width() * step, step}};
  }

  /// The weight of a window that is not empty, from its three parts.
  float weight(const WindowPart& depth, const WindowPart& row, const WindowPart& column) const {
    return fold == Fold::max ? 1 : mean_weight(depth.counted * row.counted * column.counted);
  }

  /// Whether one window covers all of each image and nothing else: a reduction over its pixels.
  bool is_global() const {
    for (std::size_t axis = 0; axis < window.size(); ++axis) {
      const WindowPart whole = part(axis, 0);
      if (whole.count != input.extents[axis] || whole.counted != whole.count) return false;
    }
    return output.pixels() == 1 && input.pixels() > 0;
  }

  /// A global pooling of a channels-last tensor.
  Reduction as_reduction() const {
    const Shape shape{input.batch, input.pixels(), input.channels};
    const AxisSet pixels = AxisSet().set(1);
    return {Reduction::runs(shape, ~pixels), Reduction::runs(shape, pixels), fold, fold != Fold::max};
  }
};

inline void reference_pooling(const Pooling& pooling, Layout layout, const Clamp& activation,
                              const ReferenceCall& call) {
  const Volume& input = pooling.input;
  const std::vector<double> terms = centered_values<double>(call.inputs[0]);
  const FoldArithmetic arithmetic(pooling.fold, call.inputs[0].info(), call.outputs[0].info());
  const Index step = input.offset(layout, 0, 1, 0);
  for (Index pixel = 0; pixel < pooling.output.pixels(); ++pixel) {
    const Volume::Position position = pooling.output.position(pixel);
    const WindowPart depth = pooling.part(0, position[0]);
    const WindowPart row = pooling.part(1, position[1]);
    const WindowPart column = pooling.part(2, position[2]);
    const Box box = pooling.box(depth, row, column, step);
    const Index corner = input.pixel({depth.first, row.first, column.first});
    for (Index image = 0; image < input.batch; ++image) {
      for (Index channel = 0; channel < input.channels; ++channel) {
        float steps = 0;
        if (box.size() > 0) {
          const float folded =
              fold_terms(arithmetic, &terms[input.offset(layout, image, corner, channel)], box);
          steps = arithmetic.steps(folded, pooling.weight(depth, row, column));
        }
        store_steps(call.outputs[0], pooling.output.offset(layout, image, pixel, channel), steps, activation);
      }
    }
  }
}

/// The definition of Pooling2d and of Pooling3d.
template <class Params, Name Title>
struct PoolingDefinition : Defaults<Title> {
  using Types = RealTypes;
  using Defaults<Title>::require;

  static void check_setup(const Params& params, DataType /*type*/, Infos /*weights*/) {
    check_window(require, params);
    double taps = 1;
    for (const int extent : params.kernel) {
      require.positive(extent, "a kernel extent");
      taps *= extent;
    }
    require(taps <= range_of<std::int32_t>.max, "the kernel is ", params.kernel, ", expected at most ",
            range_of<std::int32_t>.max, " positions");
    require(params.activation.min <= params.activation.max, "the activation's min is ", params.activation.min,
            ", expected at most its max ", params.activation.max);
  }

  static Pooling pooling(const Params& params, const TensorInfo& input) {
    check_setup(params, input.type, {});
    require.rank(input, "the input", static_cast<int>(params.kernel.size()) + 2);
    Volume::Position kernel{1, 1, 1};
    std::copy_backward(params.kernel.begin(), params.kernel.end(), kernel.end());
    const Volume volume = Volume::of(input.shape, params.layout);
    const Window window = make_window(params, kernel, volume.extents);
    const Window counted = params.ceil_mode ? with_partial_windows(window, volume.extents) : window;
    return {.input = volume,
            .output = {volume.batch, window_count(require, counted, volume.extents), volume.channels},
            .window = window,
            .fold = fold_of(params.kind),
            .count_include_pad = params.count_include_pad};
  }

  static Shape output_shape(const Params& params, const Operands& operands) {
    return pooling(params, operands.inputs[0]).output.shape(operands.inputs[0].shape.rank(), params.layout);
  }

  static MovedOutputs move_axes(Params& params, const AxisMap& map) {
    return move_layout(params.layout, map);
  }

  static void reference(const Params& params, const ReferenceCall& call) {
    reference_pooling(pooling(params, call.inputs[0].info()), params.layout, params.activation, call);
  }

 private:
  /// Pads the end of each axis until a last, partial window fits, unless it would start past the input.
  static Window with_partial_windows(Window window, const Volume::Position& input) {
    for (std::size_t index = 0; index < window.size(); ++index) {
      WindowAxis& axis = window[index];
      const Index room = input[index] + axis.before + axis.after - axis.kernel;
      if (room <= -axis.stride) continue;
      const Index last_start = round_up<Index>(std::max<Index>(room, 0), axis.stride);
      if (last_start < input[index] + axis.before) axis.after += last_start - room;
    }
    return window;
  }
};

/// Pooling2d or Pooling3d.
template <class Params>
concept PoolingParams = requires(const Params& params, const TensorInfo& input) {
  Definition<Params>::pooling(params, input);
};

}  // namespace weft::inline v1::detail
