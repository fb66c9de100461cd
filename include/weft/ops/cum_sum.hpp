#pragma once

#include "weft/detail/families/normalize/lines.hpp"
#include "weft/detail/operator/host_only.hpp"

namespace weft::inline v1 {

struct CumSumParams {
  int axis = 0;
  /// Leaves each element out of its own sum, so that the first sum is 0.
  bool exclusive = false;
  /// Sums from the end of the axis.
  bool reverse = false;
};

template <>
struct detail::Definition<CumSumParams> : HostDefinition<"CumSum"> {
  using Types = PlainNumbers;

  static Shape output_shape(const CumSumParams& params, const Operands& operands) {
    require.axis(params.axis, operands.inputs[0].shape.rank());
    return operands.inputs[0].shape;
  }

  static void check_types(const CumSumParams& /*params*/, const Operands& operands, Infos outputs) {
    check_plain(operands.inputs[0], "the input", operands.inputs[0].type);
    check_plain(outputs[0], "the output", operands.inputs[0].type);
  }

  static MovedOutputs move_axes(CumSumParams& params, const AxisMap& map) {
    params.axis = map.moved_axis(params.axis);
    return map;
  }

  static void reference(const CumSumParams& params, const ReferenceCall& call) {
    const Lines lines = Lines::along(call.inputs[0].shape(), params.axis);
    visit_type<Types>(call.inputs[0].type(), [&]<class T>(T) {
      for (Index line = 0; line < lines.count(); ++line) {
        Wrapping<T> sum = 0;
        for (Index step = 0; step < lines.length; ++step) {
          const Index at = lines.offset(line, params.reverse ? lines.length - 1 - step : step);
          const Wrapping<T> before = sum;
          sum += data_as<T>(call.inputs[0])[at];
          data_as<T>(call.outputs[0])[at] = static_cast<T>(params.exclusive ? before : sum);
        }
      }
    });
  }
};

/// The running sums along an axis, added in order. The output has the input's shape.
template <detail::TypeOf<CumSumParams> T, class Context = Cpu>
using CumSum = detail::UnaryFunctor<CumSumParams, T, Context>;

}  // namespace weft::inline v1
