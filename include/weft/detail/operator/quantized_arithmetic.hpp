#pragma once

// The rules that make quantised results the same bytes on every backend. Each kernel, in C++ or OpenCL,
// computes exactly these expressions from these constants.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "weft/core/tensor_info.hpp"
#include "weft/ops/common/clamp.hpp"

namespace weft::inline v1::detail {

/// Tested on the bits, so that it holds under -ffast-math.
inline bool is_nan(float value) { return (std::bit_cast<std::uint32_t>(value) & 0x7fffffff) > 0x7f800000; }

/// The last step of every quantised operator: from a float counted in steps of the output's scale to
/// the stored integer. For outputs of at most 16 bits.
struct Rounding {
  /// The output's range and its fused activation, in whole steps from the zero point.
  float min = 0;
  float max = 0;
  std::int32_t zero_point = 0;

  Rounding() = default;

  explicit Rounding(const TensorInfo& output, const Clamp& activation = {})
      : zero_point(output.quantization.zero_point) {
    const IntegerRange range = integer_range(output.type);
    const Clamp storable{static_cast<float>(range.min) - static_cast<float>(zero_point),
                         static_cast<float>(range.max) - static_cast<float>(zero_point)};
    min = storable(std::nearbyint(activation.min / output.quantization.scale_at()));
    max = storable(std::nearbyint(activation.max / output.quantization.scale_at()));
  }

  /// Rounds to nearest even. NaN counts as 0.
  std::int32_t operator()(float steps) const {
    return static_cast<std::int32_t>(std::nearbyint(Clamp{min, max}(is_nan(steps) ? 0 : steps))) + zero_point;
  }
};

/// The one float that takes an exact sum in units of `unit` to steps of the output's scale.
inline float multiplier(double unit, const TensorInfo& output) {
  return static_cast<float>(
      std::min<double>(unit / output.quantization.scale_at(), std::numeric_limits<float>::max()));
}

/// Adds two tensors of different scales exactly: the steps of the output are
/// `float(left * (a - a's zero point) + right * (b - b's zero point)) * scale`.
/// The sum fits an int32 for 8-bit data, and needs an int64 for 16-bit data.
struct QuantizedSum {
  static constexpr double unit_weight = 1 << 21;

  std::int32_t left = 0;
  std::int32_t right = 0;
  float scale = 0;

  QuantizedSum() = default;

  QuantizedSum(const Quantization& a, const Quantization& b, const TensorInfo& output) {
    const double unit = std::max(a.scale_at(), b.scale_at()) / unit_weight;
    left = static_cast<std::int32_t>(std::lround(a.scale_at() / unit));
    right = static_cast<std::int32_t>(std::lround(b.scale_at() / unit));
    scale = multiplier(unit, output);
  }

  /// `a` and `b` have had their zero points taken off.
  float operator()(Index a, Index b) const { return static_cast<float>(left * a + right * b) * scale; }
};

}  // namespace weft::inline v1::detail
