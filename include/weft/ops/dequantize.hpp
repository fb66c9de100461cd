#pragma once

#include <cstdint>

#include "weft/detail/families/map/conversion.hpp"

namespace weft::inline v1 {

struct DequantizeParams {};

template <>
struct detail::Definition<DequantizeParams>
    : ConversionDefinition<"Dequantize", QuantizedTypes::With<std::uint16_t, std::int32_t, half>,
                           FloatTypes> {
  static void check_types(const DequantizeParams& params, const Operands& operands, Infos outputs) {
    ConversionDefinition::check_types(params, operands, outputs);
    const TensorInfo& input = operands.inputs[0];
    require(input.type != DataType::int32 || input.quantization.zero_point == 0,
            "the input is int32 with the zero point ", input.quantization.zero_point, ", expected 0");
  }
};

/// The real values of a tensor that is quantised per tensor or per channel.
/// The output has the input's shape.
template <detail::TypeOf<DequantizeParams> From, detail::OutputTypeOf<DequantizeParams> To = float,
          class Context = Cpu>
using Dequantize = detail::UnaryFunctor<DequantizeParams, From, Context, To>;

}  // namespace weft::inline v1
