#pragma once

// The builtins that take parts of a tensor.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "weft/detail/import/tflite/node.hpp"
#include "weft/detail/import/tflite/shapes.hpp"

namespace weft::inline v1::detail::tflite {

inline void convert_slice(const Node& node) {
  node.emit_copy(SliceParams{node.integers(1), node.integers(2)}, {node.input(0)});
}

inline void convert_strided_slice(const Node& node) {
  using Mask = Field<std::uint32_t>;
  constexpr Field<bool> end_counts_from_begin{5};
  StridedSliceParams params{.begin = node.integers(1),
                            .end = node.integers(2, node.integers(1).size()),
                            .strides = node.integers(3),
                            .begin_mask = node.option(Mask{0}),
                            .end_mask = node.option(Mask{1}),
                            .shrink_axis_mask = node.option(Mask{4}),
                            .ellipsis_mask = node.option(Mask{2}),
                            .new_axis_mask = node.option(Mask{3})};
  if (node.option(end_counts_from_begin)) {
    std::transform(params.begin.begin(), params.begin.end(), params.end.begin(), params.end.begin(),
                   [](Index begin, Index length) { return Node::saturated(begin + length); });
  }
  node.emit_copy(params, {node.input(0)});
}

inline void convert_reverse(const Node& node) {
  const int rank = node.shape(0).rank();
  const std::uint32_t every_axis = (1U << rank) - 1;
  StridedSliceParams params{.begin = Ints(rank),
                            .end = Ints(rank),
                            .strides = Ints(rank, 1),
                            .begin_mask = every_axis,
                            .end_mask = every_axis};
  for (const int axis : node.integers(1)) params.strides[node.axis(axis, rank)] = -1;
  node.emit_copy(params, {node.input(0)});
}

inline void convert_split(const Node& node) {
  node.emit_copy(SplitterParams{.axis = node.integer(0), .parts = node.output_count()}, {node.input(1)});
}

inline void convert_split_v(const Node& node) {
  node.emit_copy(SplitterParams{.axis = node.integer(2), .sizes = node.integers(1)}, {node.input(0)});
}

inline void convert_unpack(const Node& node) {
  constexpr Field<std::int32_t> unpacked_axis{1};
  std::vector<int> part_shape = dimensions(node.shape(0));
  const int axis = node.axis(node.option(unpacked_axis), node.shape(0).rank());
  const int count = node.output_count();
  node.check(part_shape[axis] == count, "it has ", count, " outputs, expected ", part_shape[axis]);
  part_shape.erase(part_shape.begin() + axis);
  std::vector<Value> parts{node.input(0)};
  if (count > 1) parts = node.add_layer(SplitterParams{.axis = axis, .parts = count}, parts);
  for (Value& part : parts) part = reshaped(node, part, part_shape);
  node.set_outputs(parts);
}

inline void convert_gather(const Node& node) {
  constexpr Field<std::int32_t> axis{0};
  constexpr Field<std::int32_t> batch_dims{1};
  node.emit_copy(GatherParams{node.option(axis), node.option(batch_dims)}, node.inputs());
}

inline void convert_gather_nd(const Node& node) { node.emit_copy(GatherNdParams{}, node.inputs()); }

/// A hybrid table stays in 8 bits unless its rows differ in scale.
inline void convert_embedding_lookup(const Node& node) {
  Value table = node.input(1);
  if (node.info(1).quantization.is_per_channel()) table = node.add(DequantizeParams{}, {table});
  Value rows = node.add(GatherParams{}, {table, node.input(0)});
  if (node.graph().info(rows).type != node.output_type().type) rows = node.add(DequantizeParams{}, {rows});
  node.set_outputs({rows});
}

inline constexpr auto slicing_builtins = std::to_array<Builtin>({
    {"EMBEDDING_LOOKUP", convert_embedding_lookup},
    {"GATHER", convert_gather},
    {"GATHER_ND", convert_gather_nd},
    {"REVERSE_V2", convert_reverse},
    {"SLICE", convert_slice},
    {"SPLIT", convert_split},
    {"SPLIT_V", convert_split_v},
    {"STRIDED_SLICE", convert_strided_slice},
    {"UNPACK", convert_unpack},
});

}  // namespace weft::inline v1::detail::tflite
