#pragma once

// The builtins that find indices, or put values where indices say.

#include <array>
#include <cstdint>
#include <vector>

#include "weft/detail/import/tflite/composing.hpp"
#include "weft/detail/import/tflite/node.hpp"
#include "weft/detail/import/tflite/shapes.hpp"

namespace weft::inline v1::detail::tflite {

inline void convert_top_k(const Node& node) {
  node.check(node.output_count() == 2, "it has ", node.output_count(), " outputs, expected 2");
  const auto set = [](TopKParams& params, const Sizes& sizes) { params.k = sizes.integer(0); };
  const std::vector<Value> top = node.add_layer(from_values(TopKParams{}, 1, set),
                                                {node.input(0), node.input(1)}, {{}, {DataType::int32}});
  node.set_outputs({top[0], as_plain(node, top[1], node.output_type(1).type)});
}

/// 0, 1, 2 and so on up to a limit, along the first of `rank` axes.
inline Value counting(const Node& node, Value limit, int rank, DataType type) {
  const Value numbers = add_range(node.builder(), scalar_value(node, 0, type), as_plain(node, limit, type),
                                  scalar_value(node, 1, type), node.name());
  ReshapeParams column = reshape_to_rank(rank);
  column.shape[0] = ReshapeParams::keep;
  return node.add(column, {numbers});
}

/// Its inputs are the indices, the depth, and the values for a match and for the rest.
inline void convert_one_hot(const Node& node) {
  constexpr Field<std::int32_t> new_axis{0};
  const TensorInfo indices = node.info(0);
  node.check(indices.type == DataType::int32 || indices.type == DataType::int64, "the indices are ", indices,
             ", expected integers");
  const int rank = node.rank(0) + 1;
  const int axis = node.axis(node.option(new_axis), rank);
  const Value classes = counting(node, node.input(1), rank - axis, indices.type);
  const Value column = with_new_axis(node, as_plain(node, node.input(0), indices.type), axis);
  const auto choice = [&](int slot) {
    return node.add(ReshapeParams{}, {as_plain(node, node.input(slot), node.info(slot).type)});
  };
  node.emit_copy(SelectParams{},
                 {compared(node, column, ComparisonKind::equal, classes), choice(2), choice(3)});
}

inline void convert_cumsum(const Node& node) {
  constexpr Field<bool> exclusive{0};
  constexpr Field<bool> reverse{1};
  node.emit(CumSumParams{node.integer(1), node.option(exclusive), node.option(reverse)}, {node.input(0)});
}

inline void set_scattered_shape(ScatterNdParams& params, const Sizes& sizes) {
  params.shape = sizes.integers(0, params.shape.size());
}

/// Its inputs are the indices, the updates and the shape. Bytes and booleans are summed as they are stored.
inline void convert_scatter_nd(const Node& node) {
  const DataType type = node.info(1).type;
  const bool is_narrow = is_8bit(type) || type == DataType::boolean;
  const Value updates = as_plain(node, node.input(1), is_narrow ? DataType::int32 : type);
  const ScatterNdParams start{.shape = reshape_to_rank(node.shape(2).size()).shape};
  const Value sums =
      node.add(from_values(start, 1, set_scattered_shape), {updates, node.input(0), node.input(2)});
  node.set_outputs({as_plain(node, sums, type)});
}

/// Its inputs are the values, the segment of each and the number of segments.
template <ReduceKind kind>
void convert_unsorted_segment(const Node& node) {
  const ScatterNdParams start{.shape = {1}, .kind = kind, .skip_negative = true};
  node.emit(from_values(start, 1, set_scattered_shape),
            {node.input(0), with_new_axis(node, node.input(1), -1), node.input(2)});
}

inline void convert_dynamic_update_slice(const Node& node) {
  const TensorInfo whole = node.info(0);
  Value update = node.input(1);
  if (node.info(1).type == whole.type && node.info(1).quantization != whole.quantization)
    update = node.add(CastParams{}, {update}, {whole.type, whole.quantization});
  node.emit_copy(UpdateSliceParams{}, {node.input(0), update, node.input(2)});
}

/// NonZero makes room for every element, and its count then says how many rows to take.
inline void convert_where(const Node& node) {
  const std::vector<Value> found =
      node.add_layer(NonZeroParams{}, {as_plain(node, node.input(0), node.info(0).type)});
  const auto set = [](SliceParams& params, const Sizes& sizes) { params.size[0] = sizes.integer(0); };
  node.emit_copy(from_values(SliceParams{{0, 0}, {0, -1}}, 1, set), found);
}

inline constexpr auto indexing_builtins = std::to_array<Builtin>({
    {"CUMSUM", convert_cumsum},
    {"DYNAMIC_UPDATE_SLICE", convert_dynamic_update_slice},
    {"ONE_HOT", convert_one_hot},
    {"SCATTER_ND", convert_scatter_nd},
    {"TOPK_V2", convert_top_k},
    {"UNSORTED_SEGMENT_MAX", convert_unsorted_segment<ReduceKind::max>},
    {"UNSORTED_SEGMENT_MIN", convert_unsorted_segment<ReduceKind::min>},
    {"UNSORTED_SEGMENT_PROD", convert_unsorted_segment<ReduceKind::prod>},
    {"UNSORTED_SEGMENT_SUM", convert_unsorted_segment<ReduceKind::sum>},
    {"WHERE", convert_where},
});

}  // namespace weft::inline v1::detail::tflite
