#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "weft/detail/families/normalize/lines.hpp"

namespace weft::inline v1 {

/// `brightness` divides each element by the energy around it. `contrast` first takes from each element the
/// mean of its window, and then does the same to those differences.
enum class NormalizationKind : std::uint8_t { brightness, contrast };

struct NormalizationParams {
  /// The one or two axes that the window spans. Across channels: {-1} in NHWC, {1} in NCHW. Within a channel:
  /// {1, 2} in NHWC, {2, 3} in NCHW.
  std::vector<int> axes{-1};
  /// The window's length along each axis. An even window reaches one element further forwards than back.
  int size = 1;
  float bias = 1;
  float alpha = 1;
  float beta = 0.5F;
  NormalizationKind kind = NormalizationKind::brightness;
};

template <>
struct detail::Definition<NormalizationParams> : Defaults<"Normalization"> {
  using Types = RealTypes;

  static void check_setup(const NormalizationParams& params, DataType /*type*/, Infos /*weights*/) {
    require.positive(params.size, "size");
    require(params.bias >= 0, "bias is ", params.bias, ", expected at least 0");
    require(params.alpha >= 0, "alpha is ", params.alpha, ", expected at least 0");
    require(params.axes.size() == 1 || params.axes.size() == 2, "axes is ", params.axes,
            ", expected one or two axes");
  }

  static Shape output_shape(const NormalizationParams& params, const Operands& operands) {
    const Shape& shape = operands.inputs[0].shape;
    for (int previous = -1; const int given : params.axes) {
      const int axis = require.axis(given, shape.rank());
      require(axis != previous, "axes is ", params.axes, ", expected two different axes");
      previous = axis;
    }
    return shape;
  }

  /// Replaces each value with the sum, or the mean, of its window.
  static std::vector<double> window_sums(const NormalizationParams& params, const Shape& shape,
                                         std::vector<double> values, bool average) {
    for (const int axis : params.axes) {
      const Lines lines = Lines::along(shape, axis);
      std::vector<double> sums(values.size());
      for (Index line = 0; line < lines.count(); ++line) {
        for (Index step = 0; step < lines.length; ++step) {
          const Index first = std::max<Index>(step - (params.size - 1) / 2, 0);
          const Index last = std::min(step + params.size / 2 + 1, lines.length);
          double& sum = sums[lines.offset(line, step)];
          for (Index other = first; other < last; ++other) sum += values[lines.offset(line, other)];
          if (average) sum /= static_cast<double>(last - first);
        }
      }
      values = std::move(sums);
    }
    return values;
  }

  static MovedOutputs move_axes(NormalizationParams& params, const AxisMap& map) {
    for (int& axis : params.axes) axis = map.moved_axis(axis);
    return map;
  }

  static void reference(const NormalizationParams& params, const ReferenceCall& call) {
    const Shape& shape = call.inputs[0].shape();
    const std::vector<float> input = real_values(call.inputs[0]);
    std::vector<double> values(input.begin(), input.end());
    if (params.kind == NormalizationKind::contrast) {
      const std::vector<double> means = window_sums(params, shape, values, true);
      for (Index index = 0; index < shape.size(); ++index) values[index] -= means[index];
    }
    std::vector<double> energies = values;
    for (double& energy : energies) energy *= energy;
    energies = window_sums(params, shape, std::move(energies), false);
    for (Index index = 0; index < shape.size(); ++index) {
      const double divisor = std::pow(params.bias + params.alpha * energies[index], double{params.beta});
      store_real(call.outputs[0], index, static_cast<float>(values[index] / divisor));
    }
  }
};

/// Local response normalisation: `x / (bias + alpha * sum(x * x))^beta`, in the input's shape. The sum is
/// over a window centred on the element and cut off at the borders. `alpha` is not divided by the window's
/// size.
template <detail::TypeOf<NormalizationParams> T, class Context = Cpu>
using Normalization = detail::UnaryFunctor<NormalizationParams, T, Context>;

}  // namespace weft::inline v1
