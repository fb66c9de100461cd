#pragma once

// The unary-map and broadcast-map families: operators that are one function of the inputs' elements at
// each position. An operator gives that function; shapes, types, quantisation and the loop are here.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "weft/core/function_ref.hpp"
#include "weft/detail/families/map/plan.hpp"
#include "weft/detail/operator/elements.hpp"
#include "weft/detail/operator/functor.hpp"

namespace weft::inline v1::detail {

/// The types that have a sum and a product: real numbers, and plain integers that wrap on overflow.
using ArithmeticTypes = RealTypes::With<std::int32_t, std::int64_t>;
using LogicalTypes = TypeList<bool>;

/// An operand of a sum or a product. An integer loses its sign, so that overflow wraps.
constexpr std::uint64_t wrapping(Index value) { return static_cast<std::uint64_t>(value); }
constexpr double wrapping(double value) { return value; }

/// The absolute value. The lowest integer wraps to itself.
constexpr std::uint64_t magnitude(Index value) { return value < 0 ? -wrapping(value) : wrapping(value); }
inline double magnitude(double value) { return std::abs(value); }

/// The stored value of one element of a dense tensor.
template <class Value>
Value load_element(const AnyConstView& view, Index position) {
  return visit_type(view.type(), [&]<class T>(T) { return static_cast<Value>(data_as<T>(view)[position]); });
}

/// An element less the tensor's zero point.
inline float load_centered(const AnyConstView& view, Index position) {
  return load_element<float>(view, position) - static_cast<float>(view.quantization().zero_point);
}

inline void store_result(const MapOutput& output, const AnyView& view, Index position, double result) {
  const auto real = static_cast<float>(result);
  if (is_float(output.type)) return store_real(view, position, real, output.activation);
  store_integer(
      view, position,
      output.type == DataType::boolean ? Index{real != 0} : output.rounding(real * output.multiplier));
}

inline void store_result(const MapOutput& output, const AnyView& view, Index position, Index result) {
  const Index wrapped = output.type == DataType::int64 ? result : static_cast<std::int32_t>(result);
  store_integer(view, position, std::min(std::max(wrapped, output.bounds.min), output.bounds.max));
}

/// The inputs' elements at one position: `double` for real numbers, `Index` for plain integers.
template <class Value>
using MapArguments = std::array<Value, max_map_inputs>;

/// The plain loop. It allocates nothing, so kernels may build their tables with it.
template <class Value>
WEFT_NOINLINE void reference_map(const MapPlan& plan, const ReferenceCall& call,
                                 FunctionRef<Value(const MapArguments<Value>&)> function) {
  for (Index position = 0; position < plan.broadcast.size; ++position) {
    const Broadcast::Offsets offsets = plan.broadcast.offsets(position);
    MapArguments<Value> arguments{};
    for (int input = 0; input < plan.arity; ++input) {
      if constexpr (std::is_integral_v<Value>) {
        arguments[input] = load_element<Value>(call.inputs[input], offsets[input]);
      } else {
        arguments[input] = load_centered(call.inputs[input], offsets[input]) * plan.inputs[input].scale;
      }
    }
    const Value result = plan.sum ? static_cast<Value>((*plan.sum)(static_cast<Index>(arguments[0]),
                                                                   static_cast<Index>(arguments[1])))
                                  : function(arguments);
    store_result(plan.output, call.outputs[0], position, result);
  }
}

inline void check_activation(const Checker& require, const Clamp& activation) {
  require(activation.min <= activation.max, "the activation's min is ", activation.min,
          ", expected at most its max ", activation.max);
}

/// The inputs of a map share a type and have one scale each; plain integers have none.
inline void check_map_tensor(const Checker& require, const TensorInfo& tensor, std::string_view role,
                             DataType type) {
  require.type(tensor, role, type);
  require.per_tensor(tensor, role);
  require(!is_plain_integer(type) || !tensor.quantization.is_quantized(), role, " is ", type, " with ",
          tensor.quantization, ", expected plain integers");
}

/// The definition of a map of `Arity` inputs. The operator adds its function,
///
///     static auto element(const Params&, auto x...);
///
/// which is given `double`s for real numbers, and `Index`es if its types include plain integers.
/// A field `Clamp activation` in the parameters is applied to the result.
template <class Params, Name Title, int Arity, class List>
struct MapDefinition : Defaults<Title> {
  using Types = List;
  using Defaults<Title>::require;
  static constexpr int input_count = Arity;
  static constexpr bool in_place = true;

  static Clamp activation([[maybe_unused]] const Params& params) {
    if constexpr (requires { params.activation; }) return params.activation;
    return {};
  }

  static void check_setup(const Params& params, DataType /*type*/, Infos /*weights*/) {
    check_activation(require, activation(params));
  }

  static Shape output_shape(const Params& /*params*/, const Operands& operands) {
    return broadcast_shape(require, operands.inputs);
  }

  static void check_types(const Params& params, const Operands& operands, Infos outputs) {
    for (const TensorInfo& input : operands.inputs)
      check_map_tensor(require, input, "an input", operands.inputs[0].type);
    check_map_tensor(require, outputs[0], "the output", Definition<Params>::output_type(params, operands, 0));
  }

  static MovedOutputs move_axes(Params& /*params*/, const AxisMap& map) { return map; }

  static MapPlan plan(const Params& params, Infos inputs, const TensorInfo& output) {
    return {inputs, output, activation(params)};
  }

  static void reference(const Params& params, const ReferenceCall& call) {
    std::array<TensorInfo, Arity> inputs;
    for (int input = 0; input < Arity; ++input) inputs[input] = call.inputs[input].info();
    const MapPlan plan = Definition<Params>::plan(params, inputs, call.outputs[0].info());
    if (is_plain_integer(inputs[0].type)) {
      if constexpr (OneOf<std::int32_t, List> || OneOf<bool, List>) evaluate<Index>(params, plan, call);
    } else {
      if constexpr (OneOf<float, List>) evaluate<double>(params, plan, call);
    }
  }

 private:
  template <class Value>
  static void evaluate(const Params& params, const MapPlan& plan, const ReferenceCall& call) {
    reference_map<Value>(plan, call, [&](const MapArguments<Value>& arguments) {
      if constexpr (Arity == 1) {
        return static_cast<Value>(Definition<Params>::element(params, arguments[0]));
      } else {
        return static_cast<Value>(Definition<Params>::element(params, arguments[0], arguments[1]));
      }
    });
  }
};

template <class Params, Name Title, class List = RealTypes>
using UnaryMapDefinition = MapDefinition<Params, Title, 1, List>;

template <class Params, Name Title, class List = ArithmeticTypes>
using BinaryMapDefinition = MapDefinition<Params, Title, 2, List>;

/// `a + Sign * b`, which is exact on quantised tensors whatever their scales.
template <class Params, Name Title, int Sign>
struct SumDefinition : BinaryMapDefinition<Params, Title> {
  static auto element(const Params& /*params*/, auto a, auto b) {
    return Sign > 0 ? wrapping(a) + wrapping(b) : wrapping(a) - wrapping(b);
  }

  static MapPlan plan(const Params& params, Infos inputs, const TensorInfo& output) {
    MapPlan plan(inputs, output, params.activation);
    if (!plan.has_quantized_output()) return plan;
    plan.scale_once(1);
    plan.sum = QuantizedSum(inputs[0].quantization, inputs[1].quantization, output);
    plan.sum->right *= Sign;
    return plan;
  }
};

/// `a / b` rounded toward zero. Dividing by 0 gives 0, and the lowest integer over -1 wraps.
constexpr Index truncated_quotient(Index a, Index b) {
  if (b == -1) return static_cast<Index>(-wrapping(a));
  return b == 0 ? 0 : a / b;
}

/// The same, rounded toward minus infinity.
constexpr Index floor_quotient(Index a, Index b) {
  if (b == 0 || b == -1) return truncated_quotient(a, b);
  return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}

/// An operator that is defined by a function of elements.
template <class Params>
concept MapParams = requires(const Params& params) {
  Definition<Params>::activation(params);
};

}  // namespace weft::inline v1::detail
