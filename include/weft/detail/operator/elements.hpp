#pragma once

// Element access for tensors of any type, for the reference loops and for packing weights.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include "weft/core/tensor_view.hpp"
#include "weft/detail/operator/quantized_arithmetic.hpp"

namespace weft::inline v1::detail {

/// The scale of the element at a row-major position.
inline float scale_of_element(const TensorInfo& info, Index position) {
  const Quantization& quantization = info.quantization;
  if (!quantization.is_per_channel()) return quantization.scale_at();
  const int axis = quantization.channel_axis;
  return quantization.scale_at(position / info.shape.size(axis + 1, info.shape.rank()) % info.shape[axis]);
}

/// The stored values of a dense tensor, less its zero point, as `Value`.
template <class Value>
std::vector<Value> centered_values(const AnyConstView& view) {
  std::vector<Value> values(view.size());
  const Index zero_point = view.quantization().zero_point;
  visit_type(view.type(), [&]<class T>(T) {
    std::transform(data_as<T>(view), data_as<T>(view) + view.size(), values.begin(), [&](T stored) {
      if constexpr (std::is_integral_v<T>) {
        return static_cast<Value>(stored - zero_point);
      } else {
        return static_cast<Value>(static_cast<float>(stored));
      }
    });
  });
  return values;
}

/// Turns the stored values of rows of this length into real ones.
inline void scale_blocks(const BlockScales& blocks, Index length, std::span<float> values) {
  Index block = 0;
  for (Index row = 0; row < std::ssize(values); row += length) {
    for (Index first = 0; first < length; first += blocks.block_size, ++block) {
      const float zero_point =
          blocks.zero_points.empty() ? 0.F : static_cast<float>(blocks.zero_points[block]);
      for (float& value : values.subspan(row + first, std::min(blocks.block_size, length - first)))
        value = (value - zero_point) * blocks.scales[block];
    }
  }
}

/// The real values of a dense tensor: `float(stored - zero point) * scale` where it is quantised.
inline std::vector<float> real_values(const AnyConstView& view) {
  std::vector<float> values = centered_values<float>(view);
  if (!view.quantization().is_quantized()) return values;
  if (view.quantization().has_blocks()) {
    scale_blocks(*view.quantization().blocks, view.shape().back(), values);
  } else {
    for (Index position = 0; float& value : values) value *= scale_of_element(view.info(), position++);
  }
  return values;
}

/// Stores an integer, saturated to the tensor's type.
inline void store_integer(const AnyView& view, Index position, Index value) {
  const IntegerRange range = integer_range(view.type());
  visit_type(view.type(), [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>)
      data_as<T>(view)[position] = static_cast<T>(std::clamp(value, range.min, range.max));
  });
}

/// Stores a real value in a float or half tensor, or as `Rounding` does with `real * (1 / scale)`.
inline void store_real(const AnyView& view, Index position, float real, const Clamp& activation = {}) {
  if (view.type() == DataType::float32) {
    data_as<float>(view)[position] = activation(real);
  } else if (view.type() == DataType::float16) {
    data_as<half>(view)[position] = half(activation(real));
  } else {
    store_integer(view, position,
                  Rounding(view.info(), activation)(real * (1 / scale_of_element(view.info(), position))));
  }
}

}  // namespace weft::inline v1::detail
