#pragma once

// The builtins that read a shape, change one, or make a tensor from one.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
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
inline void emit_values(const Node& node, const Shape& shape, const std::vector<double>& values) {
  AnyTensor tensor(TensorInfo{node.output_type().type, shape});
  for (Index position = 0; const double value : values) {
    if (is_float(tensor.type())) {
      store_real(tensor, position++, static_cast<float>(value));
    } else {
      store_integer(tensor, position++, std::llround(value));
    }
  }
  node.set_outputs({node.graph().constant(std::move(tensor), node.name())});
}

inline void convert_shape(const Node& node) {
  const Shape shape = node.shape(0);
  emit_values(node, {shape.rank()}, {shape.begin(), shape.end()});
}

inline void convert_rank(const Node& node) {
  emit_values(node, {}, {static_cast<double>(node.shape(0).rank())});
}

inline void convert_range(const Node& node) {
  constexpr double longest = 1 << 20;
  const double start = node.scalar(0);
  const double step = node.scalar(2);
  const double count = std::ceil((node.scalar(1) - start) / step);
  node.check<Unsupported>(count >= 0 && count <= longest, "it has ", count, " elements, expected 0 to ",
                          longest);
  std::vector<double> values(static_cast<std::size_t>(count));
  for (int position = 0; double& value : values) value = start + step * position++;
  emit_values(node, {values.size()}, values);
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
