#pragma once

#include <span>
#include <vector>

#include "weft/detail/operator/elements.hpp"
#include "weft/detail/operator/functor.hpp"

namespace weft::inline v1::detail {

/// A dense tensor seen as [outer, length, inner]: `outer * inner` lines along one axis, whose elements lie
/// `inner` apart.
struct Lines {
  Index outer = 1;
  Index length = 1;
  Index inner = 1;

  /// The axis may count from the back.
  static Lines along(const Shape& shape, int axis) {
    if (axis < 0) axis += shape.rank();
    return {shape.size(0, axis), shape[axis], shape.size(axis + 1, shape.rank())};
  }

  Index count() const { return outer * inner; }
  Index size() const { return count() * length; }
  Index offset(Index line, Index step) const { return (line / inner * length + step) * inner + line % inner; }
};

/// The plain loop of the operators that rescale each line: `change(values, line)` edits its real values.
template <class Change>
void transform_lines(const Lines& lines, const ReferenceCall& call, const Change& change) {
  const std::vector<float> input = real_values(call.inputs[0]);
  std::vector<double> values(lines.length);
  for (Index line = 0; line < lines.count(); ++line) {
    for (Index step = 0; step < lines.length; ++step) values[step] = input[lines.offset(line, step)];
    change(std::span(values), line);
    for (Index step = 0; step < lines.length; ++step)
      store_real(call.outputs[0], lines.offset(line, step), static_cast<float>(values[step]));
  }
}

/// The definition of an operator that rescales each line along its parameters' `axis`.
template <class Params, Name Title>
struct LineDefinition : Defaults<Title> {
  using Types = RealTypes;

  static Shape output_shape(const Params& params, const Operands& operands) {
    Defaults<Title>::require.axis(params.axis, operands.inputs[0].shape.rank());
    return operands.inputs[0].shape;
  }

  static Lines lines(const Params& params, const Shape& shape) { return Lines::along(shape, params.axis); }
};

}  // namespace weft::inline v1::detail
