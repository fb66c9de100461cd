#pragma once

// The builtins that join, pad, repeat or reorder tensors.

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "weft/detail/import/tflite/node.hpp"
#include "weft/detail/import/tflite/requantization.hpp"

namespace weft::inline v1::detail::tflite {

/// From a tensor with a row of [before, after] for each axis.
inline Margins margins(const Sizes& sizes, std::size_t index) {
  const Shape& shape = sizes.values[index].shape();
  require(shape.rank() == 2 && shape[1] == 2, "the margins have the shape ", shape,
          ", expected a row of two for each axis");
  const std::vector<int> pairs = sizes.integers(index);
  Margins result;
  for (std::size_t position = 0; position < pairs.size(); position += 2) {
    result.before.push_back(pairs[position]);
    result.after.push_back(pairs[position + 1]);
  }
  return result;
}

/// Reads a tensor and then its margins.
inline Operation sized_pad(const PadParams& start) {
  return from_values(start, 1,
                     [](PadParams& params, const Sizes& sizes) { params.pads = margins(sizes, 0); });
}

/// TensorFlow Lite rescales 8-bit inputs, and copies int16 as it is stored.
inline void convert_concatenation(const Node& node) {
  constexpr Field<std::int32_t> axis{0};
  constexpr Field<FusedActivation> activation{1};
  node.check<Unsupported>(node.activation(activation) == Clamp{}, "it has a fused activation, expected none");
  std::vector<Value> inputs = node.inputs();
  if (node.info(0).type == DataType::int16) {
    for (int slot = 0; Value & input : inputs) input = relabelled_input(node, slot++);
  }
  node.emit(ConcatParams{node.option(axis)}, inputs);
}

inline void convert_pack(const Node& node) {
  constexpr Field<std::int32_t> count{0};
  constexpr Field<std::int32_t> axis{1};
  node.check_count(count, node.input_count());
  node.emit(StackParams{node.option(axis)}, node.inputs());
}

/// A double cannot hold every int64. So the value is taken off, and added again to the padding of zeros.
inline void emit_int64_pad(const Node& node) {
  node.check(node.shape(2).size() == 1, "input 2 is ", node.info(2), ", expected one value");
  const Value value = node.add(ReshapeParams{}, {node.input(2)});
  const Value padded =
      node.add(sized_pad({}), {node.add(SubParams{}, {node.input(0), value}), node.input(1)});
  node.emit(AddParams{}, {padded, value});
}

inline void convert_pad(const Node& node) {
  if (node.has_input(2) && node.info(0).type == DataType::int64) return emit_int64_pad(node);
  node.emit_copy(sized_pad({.value = node.has_input(2) ? node.scalar(2) : 0}),
                 {node.input(0), node.input(1)});
}

inline void convert_mirror_pad(const Node& node) {
  constexpr Field<bool> symmetric{0};
  node.emit_copy(sized_pad({.mode = node.option(symmetric) ? PadMode::symmetric : PadMode::reflect}),
                 {node.input(0), node.input(1)});
}

inline void convert_tile(const Node& node) {
  const auto set = [](TileParams& params, const Sizes& sizes) { params.multiples = sizes.integers(0); };
  node.emit_copy(from_values(TileParams{}, 1, set), {node.input(0), node.input(1)});
}

inline void convert_transpose(const Node& node) {
  const int rank = node.shape(0).rank();
  TransposeParams params{node.integers(1, rank)};
  for (int& axis : params.permutation) axis = node.axis(axis, rank);
  node.emit_copy(params, {node.input(0)});
}

template <class Params>
void convert_depth_blocks(const Node& node) {
  constexpr Field<std::int32_t> block_size{0};
  node.emit_copy(Params{node.option(block_size)}, {node.input(0)});
}

template <class Params>
void convert_batch_blocks(const Node& node) {
  const auto set = [](Params& params, const Sizes& sizes) {
    params = Params{sizes.integers(0), margins(sizes, 1)};
  };
  node.emit_copy(from_values(Params{}, 2, set), {node.input(0), node.input(1), node.input(2)});
}

inline constexpr auto layout_builtins = std::to_array<Builtin>({
    {"BATCH_TO_SPACE_ND", convert_batch_blocks<BatchToSpaceNdParams>},
    {"CONCATENATION", convert_concatenation},
    {"DEPTH_TO_SPACE", convert_depth_blocks<DepthToSpaceParams>},
    {"MIRROR_PAD", convert_mirror_pad},
    {"PACK", convert_pack},
    {"PAD", convert_pad},
    {"PADV2", convert_pad},
    {"SPACE_TO_BATCH_ND", convert_batch_blocks<SpaceToBatchNdParams>},
    {"SPACE_TO_DEPTH", convert_depth_blocks<SpaceToDepthParams>},
    {"TILE", convert_tile},
    {"TRANSPOSE", convert_transpose},
});

}  // namespace weft::inline v1::detail::tflite
