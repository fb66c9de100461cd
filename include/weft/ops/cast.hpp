#pragma once

#include <array>
#include <type_traits>

#include "weft/detail/families/map/conversion.hpp"

namespace weft::inline v1 {

struct CastParams {
  /// Whether an integer that does not fit another integer type keeps its low bits, as in C++ and TFLite.
  /// Otherwise it saturates, as a float always does.
  bool wrap = false;

  bool operator==(const CastParams&) const = default;
};

template <>
struct detail::Definition<CastParams> : TwoTypeDefinition<"Cast", AllTypes, AllTypes> {
  static MapPlan plan(const TensorInfo& input, const TensorInfo& output) {
    return {std::array{TensorInfo{input.type, input.shape}}, {output.type, output.shape}};
  }

  /// Whether any value wraps between these types.
  static bool wraps(const CastParams& params, DataType from, DataType to) {
    if (!params.wrap || is_float(from) || is_float(to) || to == DataType::boolean) return false;
    return integer_range(from).min < integer_range(to).min || integer_range(from).max > integer_range(to).max;
  }

  static void reference(const CastParams& params, const ReferenceCall& call) {
    const auto convert = wraps(params, call.inputs[0].type(), call.outputs[0].type()) ? wrap : cast;
    for (Index position = 0; position < call.outputs[0].shape().size(); ++position)
      convert(call.inputs[0], call.outputs[0], position);
  }

 private:
  static void wrap(const AnyConstView& input, const AnyView& output, Index position) {
    const auto value = load_element<Index>(input, position);
    visit_type(output.type(), [&]<class T>(T) {
      if constexpr (std::is_integral_v<T>) data_as<T>(output)[position] = static_cast<T>(value);
    });
  }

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
/// saturates, unless told to `wrap`, and NaN gives 0. To `bool`, all but 0 is true. The output has the
/// input's shape.
template <detail::TypeOf<CastParams> From, detail::OutputTypeOf<CastParams> To, class Context = Cpu>
using Cast = detail::UnaryFunctor<CastParams, From, Context, To>;

}  // namespace weft::inline v1
