#pragma once

#include <functional>
#include <span>
#include <string>

#include "weft/detail/operator/kernel.hpp"

namespace weft::inline v1 {

/// A layer of your own, with one or more inputs and one output, which host backends run by calling `run`.
/// Several executions may call the functions at once.
struct CustomParams {
  /// Lets a backend of your own recognise the layer.
  std::string name{};
  /// Receives dense tensors that do not overlap.
  std::function<void(std::span<const AnyConstView> inputs, const AnyView& output)> run{};
  /// By default the output has the shape of the first input.
  std::function<Shape(std::span<const TensorInfo> inputs)> output_shape{};
};

namespace detail {

template <>
struct Definition<CustomParams> : Defaults<"Custom"> {
  using Types = AllTypes;
  static constexpr int input_count = variadic;

  static void check_setup(const CustomParams& params, DataType /*type*/, Infos /*weights*/) {
    require(params.run != nullptr, "run is empty, expected a function");
  }

  static void check_types(const CustomParams& /*params*/, const Operands& /*operands*/, Infos /*outputs*/) {}

  static Shape output_shape(const CustomParams& params, const Operands& operands) {
    return params.output_shape ? params.output_shape(operands.inputs) : operands.inputs[0].shape;
  }
};

}  // namespace detail
}  // namespace weft::inline v1

#if WEFT_WITH_KERNELS
#include "weft/detail/graph/custom_kernel.ipp"
#endif
