#pragma once

#include <cstdint>

#include "weft/detail/families/map/conversion.hpp"

namespace weft::inline v1 {

struct QuantizeParams {};

template <>
struct detail::Definition<QuantizeParams>
    : ConversionDefinition<"Quantize", RealTypes::With<std::uint16_t>, QuantizedTypes::With<std::uint16_t>> {
};

/// Stores real values with the output's scale and zero point, per tensor or per channel. The input may
/// itself be quantised. The output has the input's shape.
template <detail::TypeOf<QuantizeParams> From, detail::OutputTypeOf<QuantizeParams> To, class Context = Cpu>
using Quantize = detail::UnaryFunctor<QuantizeParams, From, Context, To>;

}  // namespace weft::inline v1
