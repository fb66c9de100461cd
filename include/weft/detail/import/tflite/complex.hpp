#pragma once

// A complex tensor is held as floats, with one more axis for the real and the imaginary part. Only the
// converters here know of that axis, so no other is given an operator that has such a tensor.

#include <array>
#include <set>
#include <vector>

#include "weft/detail/import/tflite/composing.hpp"
#include "weft/detail/import/tflite/node.hpp"
#include "weft/detail/import/tflite/shapes.hpp"

namespace weft::inline v1::detail::tflite {

/// Input 0, after a check of which of it and the output are complex.
inline Value checked_operand(const Node& node, bool takes_complex, bool gives_complex) {
  node.check<Unsupported>(node.file_input(0).is_complex == takes_complex, "the input is ",
                          takes_complex ? "real, expected complex" : "complex, expected real");
  node.check<Unsupported>(node.file_output(0).is_complex == gives_complex, "the output is ",
                          gives_complex ? "real, expected complex" : "complex, expected real");
  return node.input(0);
}

inline void convert_rfft2d(const Node& node) {
  const std::vector<int> lengths = node.integers(1, 2);
  node.emit(Rfft2dParams{{lengths[0], lengths[1]}}, {checked_operand(node, false, true)});
}

/// The real and the imaginary parts of the input.
inline std::vector<Value> complex_parts(const Node& node) {
  return node.add_layer(SplitterParams{.axis = -1, .parts = 2, .remove_axis = true},
                        {checked_operand(node, true, false)});
}

template <int part>
void convert_complex_part(const Node& node) {
  node.set_outputs({complex_parts(node)[part]});
}

inline void convert_complex_abs(const Node& node) {
  std::vector<Value> parts = complex_parts(node);
  for (Value& part : parts) part = node.add(ActivationParams{ActivationKind::square}, {part});
  node.emit(SqrtParams{}, {node.add(AddParams{}, parts)});
}

inline void convert_complex_reshape(const Node& node) {
  checked_operand(node, true, true);
  const Value target = node.add(CastParams{}, {reshape_target(node)}, {DataType::int32});
  emit_reshape(node, node.add(ConcatParams{}, {target, list_constant(node, {2})}));
}

inline void convert_complex_expand_dims(const Node& node) {
  const Value pairs = checked_operand(node, true, true);
  node.set_outputs({with_new_axis(node, pairs, node.axis(node.integer(1), node.shape(0).rank()))});
}

/// With no axes named, it removes those that have the length 1 in the file.
inline void convert_complex_squeeze(const Node& node) {
  constexpr Field<Ints> squeezed_axes{0};
  Value pairs = checked_operand(node, true, true);
  const Shape shape = node.shape(0, node.rank(0));
  std::set<int> named;
  for (const int axis : node.option(squeezed_axes)) named.insert(node.axis(axis, shape.rank() - 1));
  for (int axis = shape.rank() - 2; axis >= 0; --axis) {
    if (named.empty() ? shape[axis] == 1 : named.contains(axis))
      pairs = node.add(SplitterParams{.axis = axis, .parts = 1, .remove_axis = true}, {pairs});
  }
  node.set_outputs({pairs});
}

inline constexpr auto complex_builtins = std::to_array<Builtin>({
    {"COMPLEX_ABS", convert_complex_abs},
    {"EXPAND_DIMS", convert_complex_expand_dims},
    {"IMAG", convert_complex_part<1>},
    {"REAL", convert_complex_part<0>},
    {"RESHAPE", convert_complex_reshape},
    {"RFFT2D", convert_rfft2d},
    {"SQUEEZE", convert_complex_squeeze},
});

}  // namespace weft::inline v1::detail::tflite
