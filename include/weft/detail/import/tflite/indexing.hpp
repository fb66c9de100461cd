#pragma once

// The builtins that find indices, or put values where indices say.

#include <array>
#include <cstdint>
#include <vector>

#include "weft/detail/import/tflite/composing.hpp"
#include "weft/detail/import/tflite/node.hpp"

namespace weft::inline v1::detail::tflite {

inline void convert_top_k(const Node& node) {
  node.check(node.output_count() == 2, "it has ", node.output_count(), " outputs, expected 2");
  const std::vector<Value> top =
      node.add_layer(TopKParams{.k = node.integer(1)}, {node.input(0)}, {{}, {DataType::int32}});
  node.set_outputs({top[0], as_plain(node, top[1], node.output_type(1).type)});
}

/// 0, 1, 2 and so on, along the first of `rank` axes.
inline Value counting(const Node& node, int count, int rank, DataType type) {
  constexpr int longest = 1 << 20;
  node.check<Unsupported>(count >= 0 && count <= longest, "the depth is ", count, ", expected 0 to ",
                          longest);
  Shape shape{count};
  while (shape.rank() < rank) shape.push_back(1);
  AnyTensor numbers(TensorInfo{type, shape});
  for (int number = 0; number < count; ++number) store_integer(numbers, number, number);
  return node.graph().constant(std::move(numbers), node.name());
}

/// Its inputs are the indices, the depth, and the values for a match and for the rest.
inline void convert_one_hot(const Node& node) {
  constexpr Field<std::int32_t> new_axis{0};
  const TensorInfo indices = node.info(0);
  node.check(indices.type == DataType::int32 || indices.type == DataType::int64, "the indices are ", indices,
             ", expected integers");
  const int rank = indices.shape.rank() + 1;
  const int axis = node.axis(node.option(new_axis), rank);
  const Value classes = counting(node, node.integer(1), rank - axis, indices.type);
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

/// Its inputs are the indices, the updates and the shape. Bytes and booleans are summed as they are stored.
inline void convert_scatter_nd(const Node& node) {
  const DataType type = node.info(1).type;
  const bool is_narrow = is_8bit(type) || type == DataType::boolean;
  const Value updates = as_plain(node, node.input(1), is_narrow ? DataType::int32 : type);
  const Value sums = node.add(ScatterNdParams{.shape = node.integers(2)}, {updates, node.input(0)});
  node.set_outputs({as_plain(node, sums, type)});
}

/// Its inputs are the values, the segment of each and the number of segments.
template <ReduceKind kind>
void convert_unsorted_segment(const Node& node) {
  node.emit(ScatterNdParams{.shape = {node.integer(2)}, .kind = kind, .skip_negative = true},
            {node.input(0), with_new_axis(node, node.input(1), -1)});
}

inline void convert_dynamic_update_slice(const Node& node) {
  const TensorInfo whole = node.info(0);
  Value update = node.input(1);
  if (node.info(1).type == whole.type && node.info(1).quantization != whole.quantization)
    update = node.add(CastParams{}, {update}, {whole.type, whole.quantization});
  node.emit_copy(UpdateSliceParams{}, {node.input(0), update, node.input(2)});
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
});

}  // namespace weft::inline v1::detail::tflite
