#pragma once

#include <cmath>
#include <numeric>
#include <span>
#include <vector>

#include "weft/detail/families/normalize/lines.hpp"

namespace weft::inline v1::detail {

/// The constants of an instance, layer or RMS normalisation. A list may have one value that stands for all.
struct Standardization {
  std::vector<float> gamma;
  std::vector<float> beta;
  float epsilon = 0;
};

inline std::vector<float> coefficients(const AnyConstView& tensor, float if_absent) {
  return tensor.info().present() ? real_values(tensor) : std::vector{if_absent};
}

/// Divides a line by the root of its mean square plus epsilon. If it `centers`, the mean goes first.
inline void standardize(std::span<double> values, float epsilon, bool centers) {
  const auto count = static_cast<double>(values.size());
  const double mean = centers ? std::accumulate(values.begin(), values.end(), 0.0) / count : 0;
  double squares = 0;
  for (double& value : values) {
    value -= mean;
    squares += value * value;
  }
  for (double& value : values) value /= std::sqrt(squares / count + epsilon);
}

}  // namespace weft::inline v1::detail
