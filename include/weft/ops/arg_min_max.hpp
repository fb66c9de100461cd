#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "weft/detail/families/normalize/lines.hpp"

namespace weft::inline v1 {

enum class ArgMinMaxKind : std::uint8_t { min, max };

struct ArgMinMaxParams {
  ArgMinMaxKind kind = ArgMinMaxKind::max;
  int axis = -1;
};

template <>
struct detail::Definition<ArgMinMaxParams> : Defaults<"ArgMinMax"> {
  using Types = RealTypes::With<std::int32_t, std::int64_t, bool>;
  using IndexTypes = TypeList<std::int32_t, std::int64_t>;

  static Shape output_shape(const ArgMinMaxParams& params, const Operands& operands) {
    const Shape& input = operands.inputs[0].shape;
    const int removed = require.axis(params.axis, input.rank());
    Shape output;
    for (int axis = 0; axis < input.rank(); ++axis) {
      if (axis != removed) output.push_back(input[axis]);
    }
    if (output.size() > 0) require.positive(input[removed], "the length of the axis");
    return output;
  }

  static DataType output_type(const ArgMinMaxParams& /*params*/, const Operands& /*operands*/,
                              int /*index*/) {
    return DataType::int32;
  }

  static void check_types(const ArgMinMaxParams& /*params*/, const Operands& operands, Infos outputs) {
    require.per_tensor(operands.inputs[0], "the input");
    require.type_among<IndexTypes>(outputs[0], "the output");
  }

  static MovedOutputs move_axes(ArgMinMaxParams& params, const AxisMap& map) {
    const AxisMap outputs = map.without({params.axis});
    params.axis = map.moved_axis(params.axis);
    return outputs;
  }

  static void reference(const ArgMinMaxParams& params, const ReferenceCall& call) {
    is_float(call.inputs[0].type()) ? search<double>(params, call) : search<Index>(params, call);
  }

 private:
  template <class Value>
  static void search(const ArgMinMaxParams& params, const ReferenceCall& call) {
    const Lines lines = Lines::along(call.inputs[0].shape(), params.axis);
    const AnyConstView& input = call.inputs[0];
    const std::vector<Value> values =
        centered_values<Value>(AnyConstView(input.data(), {input.type(), input.shape()}));
    for (Index line = 0; line < lines.count(); ++line) {
      Index winner = 0;
      for (Index step = 1; step < lines.length; ++step) {
        const Value best = values[lines.offset(line, winner)];
        const Value value = values[lines.offset(line, step)];
        if (std::isnan(best)) break;
        if (std::isnan(value) || (params.kind == ArgMinMaxKind::max ? value > best : value < best))
          winner = step;
      }
      store_integer(call.outputs[0], line, winner);
    }
  }
};

/// The index of the first smallest or largest element along an axis, which the output lacks. NaN beats every
/// number. `Indices` is `int32_t` or `int64_t`.
template <detail::TypeOf<ArgMinMaxParams> T, class Context = Cpu,
          detail::OneOf<detail::Definition<ArgMinMaxParams>::IndexTypes> Indices = std::int32_t>
using ArgMinMax = detail::UnaryFunctor<ArgMinMaxParams, T, Context, Indices>;

}  // namespace weft::inline v1
