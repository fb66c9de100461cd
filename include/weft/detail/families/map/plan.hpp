#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <optional>

#include "weft/detail/families/map/broadcast.hpp"
#include "weft/detail/operator/quantized_arithmetic.hpp"

namespace weft::inline v1::detail {

/// Whether maps treat a type as plain integers. They treat every other as real numbers, in float.
constexpr bool is_plain_integer(DataType type) {
  return type == DataType::int32 || type == DataType::int64 || type == DataType::boolean;
}

/// A number rounded toward zero and held to a range. NaN becomes 0.
inline Index saturate(double value, const IntegerRange& range) {
  if (is_nan(static_cast<float>(value))) return 0;
  if (value <= static_cast<double>(range.min)) return range.min;
  return value >= static_cast<double>(range.max) ? range.max : static_cast<Index>(value);
}

/// How a map reads an element as a real number: `float(stored - zero_point) * scale`.
struct MapInput {
  DataType type = DataType::none;
  std::int32_t zero_point = 0;
  float scale = 1;
};

/// How a map stores a result.
struct MapOutput {
  DataType type = DataType::none;
  /// The fused activation of a float or half output.
  Clamp activation{};
  /// That of an int32 or int64 output.
  IntegerRange bounds = range_of<std::int32_t>;
  /// An output of 8 or 16 bits stores `rounding(result * multiplier)`.
  float multiplier = 1;
  Rounding rounding{};

  MapOutput() = default;

  MapOutput(const TensorInfo& output, const Clamp& fused) : type(output.type) {
    if (is_float(type)) {
      activation = fused;
    } else if (is_plain_integer(type)) {
      if (type == DataType::int64) bounds = range_of<std::int64_t>;
      bounds = {saturate(std::ceil(fused.min), bounds), saturate(std::floor(fused.max), bounds)};
    } else {
      multiplier = detail::multiplier(1, output);
      rounding = Rounding(output, fused);
    }
  }

  /// Whether `bounds` leave out any value of the type.
  bool is_bounded() const {
    const IntegerRange whole = type == DataType::int64 ? range_of<std::int64_t> : range_of<std::int32_t>;
    return bounds.min != whole.min || bounds.max != whole.max;
  }
};

/// All that surrounds the function of an elementwise operator, for one set of tensors. Every backend
/// follows the same plan, which is what makes their quantised results the same bytes.
struct MapPlan {
  int arity = 0;
  std::array<MapInput, max_map_inputs> inputs{};
  MapOutput output{};
  Broadcast broadcast{};
  /// When set, it takes the place of the function and of the scales.
  std::optional<QuantizedSum> sum{};

  MapPlan() = default;

  MapPlan(Infos input_infos, const TensorInfo& output_info, const Clamp& activation = {})
      : arity(static_cast<int>(input_infos.size())),
        output(output_info, activation),
        broadcast(input_infos, output_info.shape) {
    for (int index = 0; const TensorInfo& input : input_infos) {
      inputs[index++] = {input.type, input.quantization.zero_point, input.quantization.scale_at()};
    }
  }

  bool has_quantized_output() const { return !is_float(output.type) && !is_plain_integer(output.type); }

  /// Reads the inputs as whole steps, and leaves all scaling to one multiplier at the end.
  void scale_once(float multiplier) {
    for (MapInput& input : inputs) input.scale = 1;
    output.multiplier = multiplier;
  }
};

}  // namespace weft::inline v1::detail
