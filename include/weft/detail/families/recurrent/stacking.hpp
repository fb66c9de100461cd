#pragma once

// The gates' tensors laid end to end, from which the backends pack their weights.

#include <algorithm>
#include <type_traits>
#include <vector>

#include "weft/core/tensor.hpp"
#include "weft/detail/families/recurrent/fixed_point.hpp"
#include "weft/detail/families/recurrent/layout.hpp"
#include "weft/detail/operator/elements.hpp"

namespace weft::inline v1::detail::lstm {

/// The gates' matrices as one of `cell.width()` rows. Each row keeps its scale.
inline AnyTensor stacked_matrix(Weights weights, const Cell& cell, const Part& part) {
  TensorInfo info = weights[part[forget_gate]].info();
  info.shape[0] = cell.width();
  if (info.quantization.is_quantized()) {
    std::vector<float> scales;
    for (const Gate gate : cell.gates()) {
      for (Index unit = 0; unit < cell.units; ++unit)
        scales.push_back(weights[part[gate]].quantization().scale_at(unit));
    }
    const std::int32_t zero_point = info.quantization.zero_point;
    info.quantization = Quantization::per_channel(std::move(scales), 0);
    info.quantization.zero_point = zero_point;
  }
  AnyTensor stacked(info);
  std::byte* next = data_as(stacked.view());
  for (const Gate gate : cell.gates())
    next = std::copy_n(data_as(weights[part[gate]]), weights[part[gate]].info().bytes(), next);
  return stacked;
}

/// A vector's real values as floats, or else its stored integers, within what a sum can hold. One that is
/// absent is zeros.
template <class Value>
std::vector<Value> vector_values(const AnyConstView& vector, Index size) {
  if (!vector.info().present()) return std::vector<Value>(size);
  if constexpr (std::is_floating_point_v<Value>) {
    return real_values(vector);
  } else {
    constexpr Index bound = Index{1} << FixedScale::wide_operand_bits;
    std::vector<Value> values;
    for (const Index value : centered_values<Index>(vector))
      values.push_back(static_cast<Value>(std::clamp(value, -bound, bound)));
    return values;
  }
}

/// The `vector_values` of the gates, `cell.width()` in all.
template <class Value>
std::vector<Value> stacked_values(Weights weights, const Cell& cell, const Part& part) {
  std::vector<Value> stacked;
  for (const Gate gate : cell.gates()) {
    const auto values =
        vector_values<Value>(part[gate] == nowhere ? AnyConstView{} : weights[part[gate]], cell.units);
    stacked.insert(stacked.end(), values.begin(), values.end());
  }
  return stacked;
}

}  // namespace weft::inline v1::detail::lstm
