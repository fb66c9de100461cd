#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "weft/detail/families/normalize/lines.hpp"

namespace weft::inline v1::detail {

/// The definition of Softmax and of its logarithm.
template <class Params, Name Title, bool Logarithm>
struct SoftmaxDefinition : LineDefinition<Params, Title> {
  static void check_setup(const Params& params, DataType /*type*/, Infos /*weights*/) {
    Defaults<Title>::require(std::abs(params.beta) <= std::numeric_limits<float>::max(), "beta is ",
                             params.beta, ", expected a finite number");
  }

  static MovedOutputs move_axes(Params& params, const AxisMap& map) {
    params.axis = map.moved_axis(params.axis);
    return map;
  }

  static void reference(const Params& params, const ReferenceCall& call) {
    const Lines lines = Lines::along(call.inputs[0].shape(), params.axis);
    transform_lines(lines, call, [&](std::span<double> values, Index /*line*/) {
      for (double& value : values) value *= params.beta;
      const double largest = *std::max_element(values.begin(), values.end());
      double sum = 0;
      for (const double value : values) sum += std::exp(value - largest);
      for (double& value : values)
        value = Logarithm ? value - largest - std::log(sum) : std::exp(value - largest) / sum;
    });
  }
};

}  // namespace weft::inline v1::detail
