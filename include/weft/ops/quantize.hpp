#pragma once

#include <cstdint>

#include "weft/detail/families/map/conversion.hpp"

namespace weft::inline v1 {

struct QuantizeParams {
  /// In a graph, whether the layer before may be computed in integers where it reads only dequantised
  /// tensors. That is much faster, and may round a result to the next step.
  bool may_fuse = false;

  bool operator==(const QuantizeParams&) const = default;
};

template <>
struct detail::Definition<QuantizeParams>
    : ConversionDefinition<"Quantize", RealTypes::With<std::uint16_t>, QuantizedTypes::With<std::uint16_t>> {
};

/// Stores real values with the output's scale and zero point, per tensor or per channel. The input may
/// itself be quantised. The output has the input's shape.
template <detail::TypeOf<QuantizeParams> From, detail::OutputTypeOf<QuantizeParams> To, class Context = Cpu>
using Quantize = detail::UnaryFunctor<QuantizeParams, From, Context, To>;

}  // namespace weft::inline v1
