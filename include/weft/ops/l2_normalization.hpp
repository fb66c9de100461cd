#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "weft/detail/families/normalize/lines.hpp"

namespace weft::inline v1 {

struct L2NormalizationParams {
  /// The channels are axis -1 in NHWC and axis 1 in NCHW.
  int axis = -1;
  float epsilon = 1e-12F;
};

template <>
struct detail::Definition<L2NormalizationParams> : LineDefinition<L2NormalizationParams, "L2Normalization"> {
  static void check_setup(const L2NormalizationParams& params, DataType /*type*/, Infos /*weights*/) {
    require(params.epsilon >= 0, "epsilon is ", params.epsilon, ", expected at least 0");
  }

  static MovedOutputs move_axes(L2NormalizationParams& params, const AxisMap& map) {
    params.axis = map.moved_axis(params.axis);
    return map;
  }

  static void reference(const L2NormalizationParams& params, const ReferenceCall& call) {
    transform_lines(lines(params, call.inputs[0].shape()), call,
                    [&](std::span<double> values, Index /*line*/) {
                      double squares = 0;
                      for (const double value : values) squares += value * value;
                      for (double& value : values)
                        value /= std::sqrt(std::max<double>(squares, params.epsilon));
                    });
  }
};

/// `x / sqrt(max(sum(x * x), epsilon))` along one axis, in the input's shape.
template <detail::TypeOf<L2NormalizationParams> T, class Context = Cpu>
using L2Normalization = detail::UnaryFunctor<L2NormalizationParams, T, Context>;

}  // namespace weft::inline v1
