#pragma once

#include <algorithm>
#include <cstddef>
#include <set>
#include <vector>

#include "weft/detail/graph/memory/placement.hpp"
#include "weft/detail/graph/visit.hpp"
#include "weft/ops/concat.hpp"
#include "weft/ops/slice.hpp"
#include "weft/ops/splitter.hpp"
#include "weft/ops/stack.hpp"
#include "weft/ops/strided_slice.hpp"

namespace weft::inline v1::detail {

/// If a step is one of these operators, and each of its `pieces` is one unbroken stretch of its `whole`
/// tensor: the bytes at which they start. Otherwise nothing.
template <class... Params>
std::vector<std::size_t> stretches(const Placement& placement, int position, const std::vector<int>& pieces) {
  std::vector<std::size_t> offsets;
  if (placement.operation(position) == nullptr) return offsets;
  const Step& step = placement.stage().steps[position];
  visit_params<Params...>(*placement.operation(position), [&]<class P>(const P& params) {
    const std::vector<TensorInfo> inputs = select(placement.infos(), step.inputs);
    const std::vector<TensorInfo> outputs = select(placement.infos(), step.outputs);
    const auto differs = [&](const TensorInfo& info) { return info.quantization != outputs[0].quantization; };
    if (outputs[0].bytes() == 0 || std::any_of(inputs.begin(), inputs.end(), differs)) return;
    MoveList moves;
    Definition<P>::describe(params, inputs, outputs, moves);
    for (const Move& move : moves.moves()) {
      const StridedCopy::Axis& axis = move.copy.axes[0];
      const bool unbroken =
          move.copy.rank == 0 || (move.copy.rank == 1 && axis.from_stride == 1 && axis.to_stride == 1);
      const std::size_t offset = (move.copy.from_offset + move.copy.to_offset) * size_of(outputs[0].type);
      if (unbroken && placement.is_aligned(step.outputs[0], offset)) offsets.push_back(offset);
    }
    if (moves.moves().size() != pieces.size() || offsets.size() != pieces.size()) offsets.clear();
  });
  return offsets;
}

/// Has the layers before a Concat or a Stack write straight into its output.
inline void write_into_concatenation(Placement& placement, int position) {
  const Step& step = placement.stage().steps[position];
  const std::vector<std::size_t> offsets =
      stretches<ConcatParams, StackParams>(placement, position, step.inputs);
  if (offsets.empty()) return;
  std::set<int> blocks;
  for (const int input : step.inputs) {
    if (!placement.is_movable(input) || !blocks.insert(placement.place(input).block).second) return;
  }
  for (std::size_t piece = 0; piece < offsets.size(); ++piece) {
    placement.put(step.inputs[piece], step.outputs[0], offsets[piece]);
  }
  placement.skip(position);
}

/// The reverse: the layers after a Splitter or a slice read straight from its input.
inline void read_from_split(Placement& placement, int position) {
  const Step& step = placement.stage().steps[position];
  const std::vector<std::size_t> offsets =
      stretches<SplitterParams, SliceParams, StridedSliceParams>(placement, position, step.outputs);
  const auto is_movable = [&](int piece) { return placement.is_movable(piece); };
  if (offsets.empty() || !std::all_of(step.outputs.begin(), step.outputs.end(), is_movable)) return;
  for (std::size_t piece = 0; piece < offsets.size(); ++piece) {
    placement.put(step.outputs[piece], step.inputs[0], offsets[piece]);
  }
  placement.skip(position);
}

}  // namespace weft::inline v1::detail
