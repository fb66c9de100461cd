#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <vector>

#include "weft/detail/graph/memory/placement.hpp"
#include "weft/ops/concat.hpp"

namespace weft::inline v1::detail {

/// The step that gives a piece of a concatenation, if it can write with a pitch and only that concatenation
/// reads the piece. Any other reader would expect it dense.
inline std::optional<int> pitched_writer(const Placement& placement, int piece, int concatenation) {
  const Lifetime& lifetime = placement.lifetime(piece);
  if (!placement.is_movable(piece) || lifetime.last != concatenation) return std::nullopt;
  const std::vector<Step>& steps = placement.stage().steps;
  const Step& writer = steps[lifetime.first];
  if (!writer.kernel || !writer.kernel->takes_output_pitch() || placement.result_of(lifetime.first) != piece)
    return std::nullopt;
  std::ptrdiff_t reads = 0;
  for (int position = lifetime.first; position <= concatenation; ++position) {
    const Step& step = steps[position];
    if (step.happens_in_runs()) reads += std::count(step.inputs.begin(), step.inputs.end(), piece);
  }
  return reads == 1 ? std::optional(lifetime.first) : std::nullopt;
}

/// Has the convolutions before a Concat of channels write each pixel straight into its output. The Concat
/// copies only the other pieces, if there are any.
inline void interleave_channels(Placement& placement, int position) {
  const Step& step = placement.stage().steps[position];
  const Operation* const operation = placement.operation(position);
  const auto* const concat = operation != nullptr ? operation->get_if<ConcatParams>() : nullptr;
  if (concat == nullptr || placement.skipped()[position] || !step.kernel ||
      !step.kernel->skips_placed_inputs())
    return;
  const TensorInfo& whole = placement.info(step.outputs[0]);
  if (whole.bytes() == 0 || (concat->axis != -1 && concat->axis != whole.shape.rank() - 1)) return;

  bool copies = false;
  Index channel = 0;
  for (const int piece : step.inputs) {
    const TensorInfo& info = placement.info(piece);
    const std::optional<int> writer = pitched_writer(placement, piece, position);
    const bool is_aligned = placement.is_aligned(piece, channel * size_of(whole.type)) &&
                            placement.is_aligned(piece, whole.shape.back() * size_of(whole.type));
    if (writer && is_aligned && info.quantization == whole.quantization) {
      placement.put(piece, step.outputs[0], channel * size_of(whole.type));
      placement.set_output_pitch(*writer, whole.shape.back());
    } else {
      copies = true;
    }
    channel += info.shape.back();
  }
  if (!copies) placement.skip(position);
}

}  // namespace weft::inline v1::detail
