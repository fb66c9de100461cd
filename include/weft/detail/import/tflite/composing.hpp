#pragma once

// Steps that converters share when they compose an operator from others. None of them puts an extent of an
// activation into parameters, so each holds for inputs of any size.

#include <cstdint>
#include <vector>

#include "weft/detail/import/tflite/node.hpp"

namespace weft::inline v1::detail::tflite {

inline Value scalar_value(const Node& node, double value, DataType type = DataType::float32) {
  return node.add(FillParams{.value = value}, {}, {type});
}

/// The stored values in a type without quantisation.
inline Value as_plain(const Node& node, Value value, DataType type) {
  const TensorInfo info = node.graph().info(value);
  const bool is_plain = info.type == type && !info.quantization.is_quantized();
  return is_plain ? value : node.add(CastParams{}, {value}, {type});
}

/// The real values as float32.
inline Value as_real(const Node& node, Value value) {
  if (node.graph().info(value).type == DataType::float32) return value;
  return node.add(DequantizeParams{}, {value}, {DataType::float32});
}

/// Inserts an axis of length 1. A last one takes no copy.
inline Value with_new_axis(const Node& node, Value value, int axis) {
  const int rank = node.builder().assume_rank(value);
  if (node.axis(axis, rank + 1) < rank) return node.add(StackParams{axis}, {value});
  ReshapeParams longer{Ints(rank, ReshapeParams::keep)};
  longer.shape.push_back(1);
  return node.add(longer, {value});
}

inline Value compared(const Node& node, Value left, ComparisonKind kind, Value right) {
  return node.add(ComparisonParams{kind}, {left, right});
}

}  // namespace weft::inline v1::detail::tflite
