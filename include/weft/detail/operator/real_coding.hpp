#pragma once

#include "weft/detail/operator/quantized_arithmetic.hpp"

namespace weft::inline v1::detail {

/// How a kernel that works in float reads and writes any real type.
/// Widening gives `(stored - input_zero_point) * input_scale`. Narrowing multiplies by `output_scale`, and
/// then applies `activation` for a float output and `rounding` for a quantised one.
struct RealCoding {
  float input_zero_point = 0;
  float input_scale = 1;
  float output_scale = 1;
  Clamp activation{};
  Rounding rounding{};

  /// To the input's real values, and from the output's.
  static RealCoding of(const TensorInfo& input, const TensorInfo& output, const Clamp& activation = {}) {
    return {static_cast<float>(input.quantization.zero_point), input.quantization.scale_at(),
            1 / output.quantization.scale_at(), activation,
            is_float(output.type) ? Rounding() : Rounding(output, activation)};
  }
};

}  // namespace weft::inline v1::detail
