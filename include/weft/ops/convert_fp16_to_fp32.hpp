#pragma once

#include "weft/detail/families/map/conversion.hpp"

namespace weft::inline v1 {

struct ConvertFp16ToFp32Params {};

template <>
struct detail::Definition<ConvertFp16ToFp32Params>
    : ConversionDefinition<"ConvertFp16ToFp32", TypeList<half>, TypeList<float>> {};

/// Widens each half to a float, exactly. The output has the input's shape.
template <detail::TypeOf<ConvertFp16ToFp32Params> From = half,
          detail::OutputTypeOf<ConvertFp16ToFp32Params> To = float, class Context = Cpu>
using ConvertFp16ToFp32 = detail::UnaryFunctor<ConvertFp16ToFp32Params, From, Context, To>;

}  // namespace weft::inline v1
