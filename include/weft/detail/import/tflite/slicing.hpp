#pragma once

// The builtins that take parts of a tensor.

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "weft/detail/import/common/shape_operations.hpp"
#include "weft/detail/import/tflite/node.hpp"
#include "weft/detail/import/tflite/requantization.hpp"
#include "weft/detail/import/tflite/shapes.hpp"

namespace weft::inline v1::detail::tflite {

inline void convert_slice(const Node& node) {
  const auto set = [](SliceParams& params, const Sizes& sizes) {
    params = {sizes.integers(0), sizes.integers(1)};
  };
  node.emit_copy(from_values(SliceParams{}, 2, set), {node.input(0), node.input(1), node.input(2)});
}

inline void convert_strided_slice(const Node& node) {
  using Mask = Field<std::uint32_t>;
  constexpr Field<bool> offset{5};
  const StridedSliceParams masks{.begin_mask = node.option(Mask{0}),
                                 .end_mask = node.option(Mask{1}),
                                 .shrink_axis_mask = node.option(Mask{4}),
                                 .ellipsis_mask = node.option(Mask{2}),
                                 .new_axis_mask = node.option(Mask{3}),
                                 .end_is_offset = node.option(offset)};
  const auto set = [](StridedSliceParams& params, const Sizes& sizes) {
    params.begin = sizes.integers(0);
    params.end = sizes.integers(1, params.begin.size());
    params.strides = sizes.integers(2);
  };
  node.emit_copy(from_values(masks, 3, set), {node.input(0), node.input(1), node.input(2), node.input(3)});
}

inline void convert_reverse(const Node& node) {
  const auto set = [](StridedSliceParams& params, const Sizes& sizes) {
    const int rank = sizes.inputs[0].shape.rank();
    const std::uint32_t every_axis = (1U << rank) - 1;
    params = {.begin = Ints(rank),
              .end = Ints(rank),
              .strides = Ints(rank, 1),
              .begin_mask = every_axis,
              .end_mask = every_axis};
    for (const int axis : sizes.integers(0)) params.strides[Checker{"Reverse"}.axis(axis, rank)] = -1;
  };
  node.emit_copy(with_sizes(StridedSliceParams{}, 1, set), {node.input(0), node.input(1)});
}

/// The first option of the builtins that split a tensor.
inline constexpr Field<std::int32_t> part_count{0};

inline void convert_split(const Node& node) {
  node.check_count(part_count, node.output_count());
  node.emit_copy(SplitterParams{.axis = node.integer(0), .parts = node.output_count()}, {node.input(1)});
}

inline void convert_split_v(const Node& node) {
  node.check_count(part_count, node.output_count());
  const auto set = [](SplitterParams& params, const Sizes& sizes) {
    params.sizes = sizes.integers(0, params.sizes.size());
  };
  const SplitterParams start{.axis = node.integer(2), .sizes = Ints(node.output_count(), 1)};
  node.emit_copy(from_values(start, 1, set), {node.input(0), node.input(1)});
}

inline void convert_unpack(const Node& node) {
  constexpr Field<std::int32_t> unpacked_axis{1};
  const int rank = node.shape(0).rank();
  const int axis = node.option(unpacked_axis);
  const int count = node.output_count();
  node.check_count(part_count, count);
  std::vector<Value> parts{node.input(0)};
  if (count > 1) parts = node.add_layer(SplitterParams{.axis = axis, .parts = count}, parts);
  for (Value& part : parts) part = node.add(squeeze(rank, {axis}), {part});
  node.set_outputs(parts);
}

/// The table and the indices, which the kernels take in 32 or 64 bits.
inline std::vector<Value> gather_inputs(const Node& node) {
  const bool is_narrow = node.info(1).type == DataType::int16;
  return {node.input(0), is_narrow ? cast(node, node.input(1), {DataType::int32}) : node.input(1)};
}

inline void convert_gather(const Node& node) {
  constexpr Field<std::int32_t> axis{0};
  constexpr Field<std::int32_t> batch_dims{1};
  node.emit_copy(GatherParams{node.option(axis), node.option(batch_dims)}, gather_inputs(node));
}

inline void convert_gather_nd(const Node& node) { node.emit_copy(GatherNdParams{}, gather_inputs(node)); }

/// A hybrid table stays in 8 bits unless its rows differ in scale. One with a zero point is truly unsigned.
inline Value embedding_table(const Node& node) {
  if (!is_float(node.output_type().type)) return node.input(1);
  if (has_own_coding(node, 1)) return real_input(node, 1);
  const Quantization quantization = node.info(1).quantization;
  const Value table = quantization.zero_point == 0 ? node.hybrid_input(1) : node.input(1);
  return quantization.is_per_channel() ? node.add(DequantizeParams{}, {table}, node.output_type()) : table;
}

inline void convert_embedding_lookup(const Node& node) {
  const OutputType output = node.output_type();
  Value rows = node.add(GatherParams{}, {embedding_table(node), node.input(0)});
  if (node.graph().info(rows).type != output.type) rows = node.add(DequantizeParams{}, {rows}, output);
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
