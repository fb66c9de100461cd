#pragma once

#include <array>

#include "weft/detail/families/map/conversion.hpp"

namespace weft::inline v1 {

struct CastParams {};

template <>
struct detail::Definition<CastParams> : TwoTypeDefinition<"Cast", AllTypes, AllTypes> {
  static MapPlan plan(const TensorInfo& input, const TensorInfo& output) {
    return {std::array{TensorInfo{input.type, input.shape}}, {output.type, output.shape}};
  }

  static void reference(const CastParams& /*params*/, const ReferenceCall& call) {
    for (Index position = 0; position < call.outputs[0].shape().size(); ++position)
      cast(call.inputs[0], call.outputs[0], position);
  }

 private:
  static void cast(const AnyConstView& input, const AnyView& output, Index position) {
    const auto real = load_element<float>(input, position);
    if (is_float(output.type())) {
      store_real(output, position, real);
    } else if (output.type() == DataType::boolean) {
      data_as<bool>(output)[position] = real != 0;
    } else {
      store_integer(
          output, position,
          is_float(input.type()) ? saturate(real, range_of<Index>) : load_element<Index>(input, position));
    }
  }
};

/// Converts stored values, and ignores scales and zero points. To an integer it rounds toward zero and
/// saturates, and NaN gives 0. To `bool`, all but 0 is true. The output has the input's shape.
template <detail::TypeOf<CastParams> From, detail::OutputTypeOf<CastParams> To, class Context = Cpu>
using Cast = detail::UnaryFunctor<CastParams, From, Context, To>;

}  // namespace weft::inline v1
