#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "weft/detail/operator/merger.hpp"
#include "weft/ops/pad.hpp"
#include "weft/ops/pooling2d.hpp"

namespace weft::inline v1::detail {

/// A residual that is read from before the layers that fit it to a block's output. Blocks that widen pad its
/// channels with zeros, and blocks that halve the image take the largest of each 2x2 pixels.
struct FedResidual {
  Index channels = 0;
  /// The width of the halved image, or 0 if it is not halved.
  Index halved_width = 0;

  /// Nothing if the merger's feeders do anything else.
  static std::optional<FedResidual> of(const Merger& merger) {
    const TensorInfo& source = merger.feeders[0].input;
    if (source.shape.rank() == 0 || source.shape.size() == 0) return std::nullopt;
    FedResidual residual{source.shape.back()};
    const TensorInfo* last = &source;
    for (const Merger::Feeder& feeder : merger.feeders) {
      if (feeder.input != *last || feeder.result.quantization != source.quantization) return std::nullopt;
      if (residual.halved_width == 0 && halves(feeder)) {
        residual.halved_width = feeder.result.shape[2];
      } else if (!appends_zeros(feeder)) {
        return std::nullopt;
      }
      last = &feeder.result;
    }
    return *last == merger.inputs[merger.fed_slot] ? std::optional(residual) : std::nullopt;
  }

 private:
  static bool appends_zeros(const Merger::Feeder& feeder) {
    const auto* const pad = feeder.operation.get_if<PadParams>();
    if (pad == nullptr || pad->mode != PadMode::constant || pad->value != 0 || std::signbit(pad->value))
      return false;
    const int last = feeder.input.shape.rank() - 1;
    for (int axis = 0; axis <= last; ++axis) {
      const Index after = entry_or(pad->pads.after, axis, 0);
      if (entry_or(pad->pads.before, axis, 0) != 0 || after < 0 || (after > 0 && axis < last)) return false;
    }
    return true;
  }

  static bool halves(const Merger::Feeder& feeder) {
    const auto* const params = feeder.operation.get_if<Pooling2dParams>();
    if (params == nullptr || params->kind != PoolingKind::max || params->layout != Layout::nhwc ||
        params->activation != Clamp{})
      return false;
    const Pooling pooling = Definition<Pooling2dParams>::pooling(*params, feeder.input);
    const auto is_halved = [&](std::size_t axis) {
      const WindowAxis& window = pooling.window[axis];
      return window.kernel == 2 && window.stride == 2 && window.before == 0 &&
             pooling.input.extents[axis] == 2 * pooling.output.extents[axis];
    };
    return is_halved(1) && is_halved(2);
  }
};

}  // namespace weft::inline v1::detail
