#pragma once

#include <array>
#include <limits>

#include "weft/detail/graph/passes/convolutions.hpp"
#include "weft/ops/pad.hpp"

namespace weft::inline v1::detail {

/// Adds one side of a Pad to that of a convolution. Returns false if it pads the batch or the channels.
inline bool add_padding(std::array<int, 2>& side, const std::vector<int>& amounts, Layout layout) {
  const int first = layout == Layout::nhwc ? 1 : 2;
  for (int axis = 0; axis < std::ssize(amounts); ++axis) {
    if (amounts[axis] == 0) continue;
    if (axis < first || axis > first + 1 ||
        side[axis - first] > std::numeric_limits<int>::max() - amounts[axis])
      return false;
    side[axis - first] += amounts[axis];
  }
  return true;
}

/// Makes a Pad of real zeros part of the convolution that reads it. `Padding::same` depends on the input's
/// shape, which may change, so such a convolution is left alone.
inline void absorb_padding(Rewriter& rewriter, LayerId id) {
  const Layer& layer = rewriter.layer(id);
  visit_image_convolution(layer, [&](auto params) {
    const Layer& before = rewriter.producer(layer.inputs[0]);
    const auto* const pad = before.get_if<PadParams>();
    if (pad && pad->mode == PadMode::constant && pad->value == 0 && params.padding == Padding::valid &&
        before.outputs[0].bytes() > 0 && rewriter.graph().info(before.inputs[0]).bytes() > 0 &&
        add_padding(params.pads.before, pad->pads.before, params.layout) &&
        add_padding(params.pads.after, pad->pads.after, params.layout)) {
      rewriter.rewrite(id, params, with_input(layer, before.inputs[0]), {id});
    }
  });
}

}  // namespace weft::inline v1::detail
