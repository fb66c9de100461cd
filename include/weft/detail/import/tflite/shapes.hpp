#pragma once

// The builtins that read a shape, change one, or make a tensor from one.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

#include "weft/detail/import/tflite/node.hpp"

namespace weft::inline v1::detail::tflite {

inline std::vector<int> dimensions(const Shape& shape) { return {shape.begin(), shape.end()}; }

/// Files fix the batch that they were exported with. A first dimension that a reshape leaves as it is
/// therefore follows the input, so that the graph can take another batch.
inline Value reshaped(const Node& node, Value value, std::vector<int> target) {
  const Shape shape = node.graph().info(value).shape;
  if (!target.empty() && shape.rank() > 0 && target.front() == shape[0]) target.front() = ReshapeParams::keep;
  return node.add(ReshapeParams{std::move(target)}, {value});
}

/// Old files give the shape as an option, in which [0] means a scalar.
inline std::vector<int> reshape_target(const Node& node) {
  constexpr Field<Ints> new_shape{0};
  const bool from_input = node.has_input(1) && node.shape(1).rank() == 1;
  std::vector<int> target = from_input ? node.integers(1) : node.option(new_shape);
  if (!from_input && target == Ints{0}) target.clear();
  node.check(
      std::all_of(target.begin(), target.end(), [](int extent) { return extent >= ReshapeParams::infer; }),
      "the new shape is ", target, ", expected dimensions or -1");
  return target;
}

inline void convert_reshape(const Node& node) {
  node.set_outputs({reshaped(node, node.input(0), reshape_target(node))});
}

inline void convert_squeeze(const Node& node) {
  constexpr Field<Ints> squeezed_axes{0};
  const Shape shape = node.shape(0);
  std::vector<int> axes = node.option(squeezed_axes);
  for (int& axis : axes) axis = node.axis(axis, shape.rank());
  std::vector<int> target;
  for (int axis = 0; const int extent : dimensions(shape)) {
    const bool is_named = std::count(axes.begin(), axes.end(), axis) > 0;
    node.check(!is_named || extent == 1, "axis ", axis, " of ", shape, " is squeezed, expected it to be 1");
    if (!is_named && (extent != 1 || !axes.empty())) target.push_back(extent);
    ++axis;
  }
  node.set_outputs({reshaped(node, node.input(0), target)});
}

inline void convert_expand_dims(const Node& node) {
  std::vector<int> target = dimensions(node.shape(0));
  target.insert(target.begin() + node.axis(node.integer(1), node.shape(0).rank() + 1), 1);
  node.set_outputs({reshaped(node, node.input(0), target)});
}

/// Makes the output a constant with these values, in the output's type.
inline void emit_values(const Node& node, const Shape& shape, const std::vector<Index>& values) {
  AnyTensor tensor(TensorInfo{node.output_type().type, shape});
  node.check(tensor.type() == DataType::int32 || tensor.type() == DataType::int64, "the output is ",
             tensor.type(), ", expected int32 or int64");
  for (Index position = 0; const Index value : values) store_integer(tensor, position++, value);
  node.set_outputs({node.graph().constant(std::move(tensor), node.name())});
}

inline void convert_shape(const Node& node) {
  constexpr Field<std::uint8_t> output_type{0};
  node.check_output_type(output_type);
  const Shape shape = node.shape(0);
  emit_values(node, {shape.rank()}, {shape.begin(), shape.end()});
}

inline void convert_rank(const Node& node) { emit_values(node, {}, {Index{node.shape(0).rank()}}); }

/// Floats are divided in their own precision, which decides whether 0.01 goes into 1 a hundred times.
template <class T>
double range_length(T start, T limit, T step) {
  if constexpr (std::is_integral_v<T>) {
    if (step == 0 || (step > 0 ? limit < start : limit > start)) return -1;
    const std::uint64_t distance =
        wrapping(Index{std::max(start, limit)}) - wrapping(Index{std::min(start, limit)});
    const std::uint64_t stride = magnitude(Index{step});
    const std::uint64_t length = distance == 0 ? 0 : (distance - 1) / stride + 1;
    return static_cast<double>(length);
  } else {
    const T distance(static_cast<float>(limit) - static_cast<float>(start));
    return std::ceil(static_cast<float>(T(static_cast<float>(distance) / static_cast<float>(step))));
  }
}

/// As in TensorFlow Lite, each element is the one before plus the step, rounded to the type.
template <class T>
void emit_range(const Node& node) {
  constexpr double longest = 1 << 20;
  const auto operand = [&](int slot) {
    const AnyConstView scalar = node.constant(slot);
    node.check<Unsupported>(scalar.type() == data_type_of<T> && scalar.size() == 1 &&
                                (sizeof(T) >= sizeof(std::int32_t) || !scalar.quantization().is_quantized()),
                            "input ", slot, " is ", scalar.info(), " with ", scalar.quantization(),
                            ", expected one plain ", data_type_of<T>);
    return *data_as<T>(scalar);
  };
  T value = operand(0);
  const T step = operand(2);
  const double count = range_length(value, operand(1), step);
  node.check<Unsupported>(count >= 0 && count <= longest, "it has ", count, " elements, expected 0 to ",
                          longest);
  AnyTensor range(TensorInfo{data_type_of<T>, {static_cast<Index>(count)}});
  for (Index position = 0; position < range.shape()[0]; ++position) {
    data_as<T>(range.view())[position] = value;
    if constexpr (std::is_integral_v<T>) {
      value = static_cast<T>(wrapping(Index{value}) + wrapping(Index{step}));
    } else {
      value = T(static_cast<float>(value) + static_cast<float>(step));
    }
  }
  node.set_outputs({node.graph().constant(std::move(range), node.name())});
}

inline void convert_range(const Node& node) {
  visit_type<ArithmeticTypes>(node.info(0).type, [&]<class T>(T) { emit_range<T>(node); });
}

inline void emit_broadcast(const Node& node, int slot, const Shape& target) {
  std::vector<int> aligned = dimensions(node.shape(slot));
  node.check(std::ssize(aligned) <= target.rank(), "the shape ", aligned, " does not broadcast to ", target);
  aligned.insert(aligned.begin(), target.rank() - aligned.size(), 1);
  TileParams tile{dimensions(target)};
  for (int axis = 0; axis < target.rank(); ++axis) {
    node.check(aligned[axis] == 1 || aligned[axis] == target[axis], "the shape ", aligned,
               " does not broadcast to ", target);
    if (aligned[axis] != 1) tile.multiples[axis] = 1;
  }
  node.emit_copy(tile, {node.add(ReshapeParams{aligned}, {node.input(slot)})});
}

inline void convert_broadcast_to(const Node& node) { emit_broadcast(node, 0, Shape(node.integers(1))); }
inline void convert_fill(const Node& node) { emit_broadcast(node, 1, Shape(node.integers(0))); }
inline void convert_zeros_like(const Node& node) { node.emit(FillParams{node.shape(0)}, {}); }

inline constexpr auto shape_builtins = std::to_array<Builtin>({
    {"BROADCAST_TO", convert_broadcast_to},
    {"EXPAND_DIMS", convert_expand_dims},
    {"FILL", convert_fill},
    {"RANGE", convert_range},
    {"RANK", convert_rank},
    {"RESHAPE", convert_reshape},
    {"SHAPE", convert_shape},
    {"SQUEEZE", convert_squeeze},
    {"ZEROS_LIKE", convert_zeros_like},
});

}  // namespace weft::inline v1::detail::tflite
