#pragma once

#include "weft/detail/families/map/conversion.hpp"

namespace weft::inline v1 {

struct ConvertFp32ToFp16Params {};

template <>
struct detail::Definition<ConvertFp32ToFp16Params>
    : ConversionDefinition<"ConvertFp32ToFp16", TypeList<float>, TypeList<half>> {};

/// Rounds each float to the nearest half, with ties to even. The output has the input's shape.
template <detail::TypeOf<ConvertFp32ToFp16Params> From = float,
          detail::OutputTypeOf<ConvertFp32ToFp16Params> To = half, class Context = Cpu>
using ConvertFp32ToFp16 = detail::UnaryFunctor<ConvertFp32ToFp16Params, From, Context, To>;

}  // namespace weft::inline v1
